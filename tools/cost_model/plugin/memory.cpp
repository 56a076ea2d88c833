#include "tools/cost_model/plugin/memory.h"

namespace sbcformer::cost_model {
namespace {

constexpr Cycles kLargeTlbLatency = 5;
constexpr Line kPageTables = Line{1} << 40;  // Above all programs' lines.
constexpr int kPagesInALine = 8;             // Of a page table.
// After so many whole lines, Arm's cores stop reading what they are about to overwrite.
constexpr int kStreamingStores = 4;

// Linux hands out 4 KiB pages from anywhere, so a page may fall on any of a cache's sets.
Line physical(Line virtual_line) {
  const Line page = virtual_line / kPageLines;
  Line mixed = page * 0x9E3779B97F4A7C15;
  mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93;
  return (page << 12 | mixed >> 52) * kPageLines + virtual_line % kPageLines;
}

Cache::Entry arriving(Line line, Cycles asked, Cycles ready) {
  return {line, asked, static_cast<float>(ready - asked)};
}

}  // namespace

Memory::Own::Own(const Board& board)
    : caches{Cache(board.l1_bytes / kLineBytes, board.l1_ways)},
      small_tlb(board.small_tlb, board.small_tlb),
      large_tlb(board.large_tlb, board.large_tlb % 5 == 0 ? 5 : 4),
      prefetcher(board),
      misses(board.misses) {
  if (board.own_l2_bytes > 0) caches.emplace_back(board.own_l2_bytes / kLineBytes, 8);
}

Memory::Memory(const Board& board)
    : board_(board),
      cores_(board.cores, Own(board)),
      shared_(board.shared_bytes / kLineBytes, 16,
              board.random_victims ? Cache::Victim::kRandom : Cache::Victim::kNearlyOldest) {}

Cycles Memory::access(int core, Line virtual_line, Access kind, Cycles now) {
  Own& own = cores_[core];
  Cache& l1 = own.caches.front();
  const Line line = physical(virtual_line);
  const Line page = virtual_line / kPageLines;
  Cycles accepted = own.small_tlb.touch(page) != nullptr ? now : translate(own, page, now);
  Cache::Entry* entry = l1.touch(line);
  if (kind == Access::kPrefetchL1 || kind == Access::kPrefetchL2) {
    if (entry != nullptr) return now;
    const Cycles translated = accepted;
    prefetch(own, line, accepted, kind == Access::kPrefetchL1);
    return now + (accepted - translated);
  }

  const bool writes = kind == Access::kStore;
  bool trains = entry == nullptr || std::exchange(entry->guessed, false);
  if (entry == nullptr) {
    if (writes) {
      const bool follows = std::exchange(own.last_store_miss, virtual_line) + 1 == virtual_line;
      own.stores_in_a_row = follows ? own.stores_in_a_row + 1 : 0;
    }
    fill_l1(own, line, accepted, writes && own.stores_in_a_row >= kStreamingStores);
    entry = l1.find(line);
  }
  const Cycles done = writes ? accepted : entry->ready(accepted);
  if (writes && !std::exchange(entry->dirty, true)) take_from_others(own, line, true);
  if (trains && !writes) {
    own.prefetcher.observe(virtual_line, [&](Line guess, bool into_l1) {
      guess = physical(guess);
      if (l1.find(guess) != nullptr) return;
      Cycles start = now;
      prefetch(own, guess, start, into_l1);
      if (into_l1) l1.find(guess)->guessed = true;
    });
  }
  return done;
}

// Finding that the L2 has the line moves no data.
void Memory::prefetch(Own& own, Line line, Cycles& now, bool into_l1) {
  if (into_l1) {
    fill_l1(own, line, now);
  } else if ((own.caches.size() > 1 ? own.caches[1] : shared_).find(line) == nullptr) {
    beyond_l1(own, line, now);
  }
}

// The upper levels of a page table stay in the core, and the last is read like any data.
Cycles Memory::translate(Own& own, Line page, Cycles now) {
  own.small_tlb.insert({page});
  now += kLargeTlbLatency;
  if (own.large_tlb.touch(page) != nullptr) return now;
  own.large_tlb.insert({page});
  return beyond_l1(own, physical(kPageTables + page / kPagesInALine), now);
}

// Moves `now` on to when the L1 has a buffer free.
Cycles Memory::fill_l1(Own& own, Line line, Cycles& now, bool overwrites) {
  Cycles& buffer = *std::ranges::min_element(own.misses);
  now = std::max(now, buffer);
  const Cycles start = std::max(now, own.next_fill);
  own.next_fill = start + board_.fill_cycles;
  buffer = beyond_l1(own, line, start, overwrites);
  traffic_.into_l1 += kLineBytes;
  keep(own, 0, arriving(line, now, buffer), now);
  return buffer;
}

Cycles Memory::beyond_l1(Own& own, Line line, Cycles now, bool overwrites) {
  const bool has_l2 = own.caches.size() > 1;
  if (has_l2) {
    now += board_.own_l2_latency;
    if (const Cache::Entry* entry = own.caches[1].touch(line)) return entry->ready(now);
  }
  // A line that another core has written makes two trips.
  const Cycles detour = take_from_others(own, line, false) ? 2 * board_.shared_latency : 0;
  const Cycles ready = from_shared(line, now + detour, overwrites);
  if (has_l2) keep(own, 1, arriving(line, now, ready), now);
  return ready;
}

Cycles Memory::from_shared(Line line, Cycles now, bool overwrites) {
  now = shared_channel_.book(now, board_.shared_cycles) + board_.shared_latency;
  if (const Cache::Entry* entry = shared_.touch(line)) return entry->ready(now);
  if (overwrites) return keep_shared({line}, now);
  traffic_.from_memory += kLineBytes;
  const Cycles ready = memory_channel_.book(now, board_.read_cycles) + board_.memory_latency;
  keep_shared(arriving(line, now, ready), now);
  return ready;
}

// Puts a line in one of a core's caches, and a changed victim in the next.
void Memory::keep(Own& own, std::size_t level, const Cache::Entry& entry, Cycles now) {
  const bool is_shared = level == own.caches.size();
  if (is_shared) shared_channel_.book(now, board_.shared_cycles);
  if (Cache::Entry* held = (is_shared ? shared_ : own.caches[level]).find(entry.line)) {
    held->dirty |= entry.dirty;
  } else if (is_shared) {
    keep_shared(entry, now);
  } else if (const Cache::Entry victim = own.caches[level].insert(entry); victim.dirty) {
    keep(own, level + 1, victim, now);
  }
}

// Returns when the victim has left.
Cycles Memory::keep_shared(const Cache::Entry& entry, Cycles now) {
  Cache::Entry victim = shared_.insert(entry);
  if (board_.inclusive && victim.line != Cache::kNone) {
    for (Own& own : cores_) {
      if (Cache::Entry* copy = own.caches.front().find(victim.line)) {
        victim.dirty |= std::exchange(*copy, {}).dirty;
      }
    }
  }
  if (!victim.dirty) return now;
  traffic_.to_memory += kLineBytes;
  return memory_channel_.book(now, board_.write_cycles);
}

// Returns whether another core had changed the line. A writer leaves them no copy.
bool Memory::take_from_others(const Own& own, Line line, bool writes) {
  bool changed = false;
  for (Own& other : cores_) {
    if (&other == &own) continue;
    for (Cache& cache : other.caches) {
      Cache::Entry* copy = cache.find(line);
      if (copy == nullptr) continue;
      changed |= std::exchange(copy->dirty, false);
      if (writes) *copy = {};
    }
  }
  if (changed && shared_.find(line) == nullptr) shared_.insert({line});
  if (changed) shared_.find(line)->dirty = true;
  return changed;
}

}  // namespace sbcformer::cost_model
