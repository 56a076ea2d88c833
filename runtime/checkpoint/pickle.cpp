#include "runtime/checkpoint/pickle.h"

#include <bit>
#include <charconv>
#include <cstring>

#include "runtime/base/error.h"
#include "runtime/checkpoint/model_limits.h"

namespace sbcformer {
namespace {

using Kind = PickleValue::Kind;

// Pickle's stack machine. The opcodes' names are those of Python's pickletools module.
class Machine {
 public:
  Machine(std::string_view bytes, std::deque<PickleValue>& values)
      : rest_(bytes), values_(values) {}

  const PickleValue* run() {
    for (auto opcode = number(1); opcode != '.'; opcode = number(1)) step(opcode);
    return pop();
  }

 private:
  void step(std::uint64_t opcode) {
    // clang-format off
    switch (opcode) {
      case 0x80: take(1); break;                                             // PROTO
      case 0x95: take(8); break;                                             // FRAME
      case 0x98: break;                                                      // READONLY_BUFFER
      case '(': count(); marks_.push_back(stack_.size()); break;             // MARK
      case '0': if (has_top()) pop(); else pop_mark(); break;                // POP
      case '1': stack_.resize(pop_mark()); break;                            // POP_MARK
      case '2': push(&top()); break;                                         // DUP

      case 'q': remember(number(1)); break;                                  // BINPUT
      case 'r': remember(number(4)); break;                                  // LONG_BINPUT
      case 0x94: remember(memo_.size()); break;                              // MEMOIZE
      case 'h': recall(number(1)); break;                                    // BINGET
      case 'j': recall(number(4)); break;                                    // LONG_BINGET

      case 0x88: make(Kind::kInteger).integer = 1; break;                    // NEWTRUE
      case 0x89: make(Kind::kInteger); break;                                // NEWFALSE
      case 'K': unsigned_integer(1); break;                                  // BININT1
      case 'M': unsigned_integer(2); break;                                  // BININT2
      case 'J': signed_integer(4); break;                                    // BININT
      case 0x8A: signed_integer(number(1)); break;                           // LONG1
      case 0x8B: signed_integer(number(4)); break;                           // LONG4
      case 'I': case 'L': decimal_integer(); break;                          // INT, LONG

      case 0x8C: case 'U': text(number(1)); break;                           // SHORT_BINUNICODE, SHORT_BINSTRING
      case 'X': case 'T': text(number(4)); break;                            // BINUNICODE, BINSTRING
      case 0x8D: text(number(8)); break;                                     // BINUNICODE8
      case 'N': other(0); break;                                             // NONE
      case 'G': real(); break;                                               // BINFLOAT
      case 'C': other(number(1)); break;                                     // SHORT_BINBYTES
      case 'B': other(number(4)); break;                                     // BINBYTES
      case 0x8E: case 0x96: other(number(8)); break;                         // BINBYTES8, BYTEARRAY8

      case ')': case ']': case 0x8F: make(Kind::kSequence); break;           // EMPTY_TUPLE, _LIST, _SET
      case '}': make(Kind::kDictionary); break;                              // EMPTY_DICT
      case 0x85: case 0x86: case 0x87:                                       // TUPLE1 to TUPLE3
        collect(Kind::kSequence, last(opcode - 0x84)); break;
      case 't': case 'l': case 0x91:                                         // TUPLE, LIST, FROZENSET
        collect(Kind::kSequence, pop_mark()); break;
      case 'Q': collect(Kind::kExternal, last(1)); break;                    // BINPERSID
      case 'a': append(last(1)); break;                                      // APPEND
      case 'e': case 0x90: append(pop_mark()); break;                        // APPENDS, ADDITEMS
      case 's': set_items(last(2)); break;                                   // SETITEM
      case 'u': set_items(pop_mark()); break;                                // SETITEMS

      case 'c': line(); global(line()); break;                               // GLOBAL
      case 0x93: { const auto name = pop()->text; pop(); global(name); break; }  // STACK_GLOBAL
      case 0x92: pop(); call(); break;                                       // NEWOBJ_EX
      case 'R': case 0x81: call(); break;                                    // REDUCE, NEWOBJ
      case 'b': { const auto* state = pop(); top().state = state; break; }   // BUILD
      default: throw Error("its pickle is damaged or of protocol 0: it has the opcode {:#04x}", opcode);
    }
    // clang-format on
  }

  static void require(bool condition) {
    if (!condition) throw Error("its pickle is damaged");
  }

  std::string_view take(std::uint64_t size) {
    require(size <= rest_.size());
    const std::string_view bytes = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return bytes;
  }

  std::uint64_t number(std::size_t size) {
    std::uint64_t value = 0;
    std::memcpy(&value, take(size).data(), size);
    return value;
  }

  std::string_view line() {
    const std::string_view bytes = take(rest_.find('\n'));
    take(1);
    return bytes;
  }

  void count() {
    if (++pushes_ > kMaxPickleValues) {
      throw Error("its pickle has more than the limit of {} values", kMaxPickleValues);
    }
  }

  void push(PickleValue* value) {
    count();
    stack_.push_back(value);
  }

  PickleValue& make(Kind kind) {
    push(&values_.emplace_back(PickleValue{kind, static_cast<std::uint32_t>(values_.size())}));
    return values_.back();
  }

  // The stack's size without its last few values, which must lie above the latest mark.
  [[nodiscard]] std::size_t last(std::size_t values) const {
    require(stack_.size() >= (marks_.empty() ? 0 : marks_.back()) + values);
    return stack_.size() - values;
  }

  [[nodiscard]] bool has_top() const { return marks_.empty() || stack_.size() > marks_.back(); }
  PickleValue& top() { return *stack_[last(1)]; }

  PickleValue* pop() {
    PickleValue* value = &top();
    stack_.pop_back();
    return value;
  }

  std::size_t pop_mark() {
    require(!marks_.empty());
    const std::size_t mark = marks_.back();
    marks_.pop_back();
    return mark;
  }

  std::vector<const PickleValue*> pop_from(std::size_t first) {
    std::vector<const PickleValue*> values(stack_.begin() + static_cast<std::ptrdiff_t>(first),
                                           stack_.end());
    stack_.resize(first);
    return values;
  }

  void remember(std::uint64_t slot) {
    require(slot < kMaxPickleValues);
    if (slot >= memo_.size()) memo_.resize(slot + 1);
    memo_[slot] = &top();
  }

  void recall(std::uint64_t slot) {
    require(slot < memo_.size() && memo_[slot] != nullptr);
    push(memo_[slot]);
  }

  void unsigned_integer(std::size_t size) {
    make(Kind::kInteger).integer = static_cast<std::int64_t>(number(size));
  }

  void signed_integer(std::uint64_t size) {
    if (size > 8) return other(size);
    const auto unused_bits = (64 - 8 * size) % 64;
    make(Kind::kInteger).integer =
        static_cast<std::int64_t>(number(size) << unused_bits) >> unused_bits;
  }

  void decimal_integer() {
    const std::string_view digits = line();
    PickleValue& value = make(Kind::kInteger);
    if (std::from_chars(digits.begin(), digits.end(), value.integer).ec != std::errc()) {
      value.kind = Kind::kOther;
    }
  }

  void real() {
    const auto value = std::bit_cast<double>(std::byteswap(number(8)));
    make(Kind::kFloat).real = static_cast<float>(value);
  }

  void text(std::uint64_t size) { make(Kind::kText).text = take(size); }
  void global(std::string_view name) { make(Kind::kGlobal).text = name; }

  void other(std::uint64_t size) {
    take(size);
    make(Kind::kOther);
  }

  void collect(Kind kind, std::size_t first) {
    auto items = pop_from(first);
    make(kind).items = std::move(items);
  }

  void extend(const std::vector<const PickleValue*>& items) {
    top().items.insert(top().items.end(), items.begin(), items.end());
  }

  // What is appended to an object, such as a deque, is dropped.
  void append(std::size_t first) {
    const auto items = pop_from(first);
    if (top().kind == Kind::kSequence) extend(items);
  }

  void set_items(std::size_t first) {
    const auto items = pop_from(first);
    require(items.size() % 2 == 0 &&
            (top().kind == Kind::kDictionary || top().kind == Kind::kObject));
    extend(items);
  }

  void call() {
    const PickleValue* arguments = pop();
    const PickleValue* callable = pop();
    PickleValue& object = make(Kind::kObject);
    object.arguments = arguments;
    if (callable->kind == Kind::kGlobal) object.text = callable->text;
  }

  std::string_view rest_;
  std::deque<PickleValue>& values_;
  std::vector<PickleValue*> stack_;
  std::vector<PickleValue*> memo_;
  std::vector<std::size_t> marks_;
  std::size_t pushes_ = 0;
};

}  // namespace

Pickle::Pickle(std::string_view bytes) : root_(Machine(bytes, values_).run()) {}

}  // namespace sbcformer
