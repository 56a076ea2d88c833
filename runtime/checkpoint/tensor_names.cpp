#include "runtime/checkpoint/tensor_names.h"

#include <algorithm>
#include <array>
#include <set>

#include "runtime/base/error.h"

namespace sbcformer {
namespace {

// Starts of the parts between a name's dots. The first two are what DistributedDataParallel and
// torch.compile wrap a module in; the rest are the authors' earlier names.
constexpr std::array<std::pair<std::string_view, std::string_view>, 7> kRenamings{{
    {"module.", ""},
    {"_orig_mod.", ""},
    {"slendervit_blocks.", "sbcformer_blocks."},
    {"slendervit_block.", "sbcformer_blk."},
    {"mv2_blocks.mv2_", "invres_blocks.InvRes_"},
    {"mixer.proj_", "mixer.Mixer_"},
    {"mobile_trans_", "MAttn_"},
}};

// The authors register two modules twice, and the safetensors library saves only one name of each.
constexpr std::array<std::pair<std::string_view, std::string_view>, 2> kAliases{{
    {"patch_embed.", "merging_blocks.0."},
    {"sbcformer_blk.", "sbcformer_blocks.2."},
}};

// Where training scripts put the network, in order of preference.
constexpr std::array<std::string_view, 4> kUsualKeys{"", "model", "state_dict", "model_state_dict"};

// Words in the names of what training keeps beside a network, and does not predict with.
constexpr auto kTrainingWords = std::to_array<std::string_view>(
    {"acc",        "accuracy", "best",   "criterion", "discriminator", "epoch", "loss",
     "losses",     "lr",       "metric", "metrics",   "opt",           "optim", "optimizer",
     "optimizers", "rng",      "scaler", "scheduler", "step",          "steps", "teacher"});

std::string renamed(std::string_view name) {
  std::string result;
  while (!name.empty()) {
    const auto* renaming = std::ranges::find_if(
        kRenamings, [&](const auto& pair) { return name.starts_with(pair.first); });
    const bool found = renaming != kRenamings.end();
    const std::size_t length =
        found ? renaming->first.size() : std::min(name.find('.'), name.size() - 1) + 1;
    result += found ? renaming->second : name.substr(0, length);
    name.remove_prefix(length);
  }
  return result;
}

// Words end at anything but a letter, and where the case changes: model_ema, modelEma, EMAModel.
bool has_word_ema(std::string_view key) {
  const auto is_in = [&](std::size_t at, char first, char last) {
    return at < key.size() && key[at] >= first && key[at] <= last;
  };
  const auto is_lower = [&](std::size_t at) { return is_in(at, 'a', 'z'); };
  const auto is_upper = [&](std::size_t at) { return is_in(at, 'A', 'Z'); };
  const auto is_inside_word = [&](std::size_t at) {
    if (is_lower(at)) return is_lower(at - 1) || is_upper(at - 1);
    return is_upper(at) && is_upper(at - 1) && !is_lower(at + 1);
  };
  for (std::size_t at = 0; at < key.size(); ++at) {
    const std::string_view word = key.substr(at, 3);
    const bool is_ema = word == "ema" || word == "Ema" || word == "EMA";
    if (is_ema && !is_inside_word(at) && !is_inside_word(at + 3)) return true;
  }
  return false;
}

// The lowest wins. Training scripts resume and evaluate the model, not its moving average.
auto rank_of(std::string_view prefix) {
  const auto* key = std::ranges::find(kUsualKeys, prefix.substr(0, prefix.find('.')));
  return std::pair(has_word_ema(prefix), key - kUsualKeys.begin());
}

std::string_view without_dot(std::string_view prefix) {
  return prefix.substr(0, prefix.size() - (prefix.empty() ? 0 : 1));
}

// What comes before the telltale's name, best first.
std::vector<std::string> network_prefixes(const std::vector<std::string>& names) {
  std::vector<std::pair<decltype(rank_of("")), std::string>> ranked;
  for (const std::string& name : names) {
    if (!name.ends_with(kTelltaleTensor)) continue;
    std::string prefix = name.substr(0, name.size() - kTelltaleTensor.size());
    if (prefix.empty() || prefix.ends_with('.')) ranked.emplace_back(rank_of(prefix), prefix);
  }
  std::ranges::sort(ranked);
  ranked.erase(std::unique(ranked.begin(), ranked.end()), ranked.end());
  if (ranked.size() > 1 && ranked[0].first == ranked[1].first) {
    throw Error(
        "it holds several networks, such as '{}' and '{}'; save the one that you want alone",
        without_dot(ranked[0].second), without_dot(ranked[1].second));
  }
  std::vector<std::string> prefixes;
  prefixes.reserve(ranked.size());
  for (auto& entry : ranked) prefixes.push_back(std::move(entry.second));
  return prefixes;
}

// What follows the parts that `name` shares with `prefix`.
std::string_view branch_from(std::string_view prefix, std::string_view name) {
  const auto shared = std::ranges::mismatch(prefix, name).in1 - prefix.begin();
  return name.substr(prefix.substr(0, shared).rfind('.') + 1);
}

std::string_view first_part(std::string_view name) {
  return name.substr(0, name.find('.'));
}

bool is_training_state(std::string_view module) {
  for (std::string_view rest = module; !rest.empty();) {
    const std::string_view word = rest.substr(0, rest.find_first_of("_0123456789"));
    if (std::ranges::count(kTrainingWords, word) > 0) return true;
    rest.remove_prefix(std::min(word.size() + 1, rest.size()));
  }
  return has_word_ema(module);
}

bool is_of_a_layer(std::string_view name) {
  return name.ends_with(".weight") || name.ends_with(".bias") || name.contains("lora_");
}

// A dropout before the head gives it a name such as head.1.weight.
void unwrap_head(std::unordered_map<std::string, std::string_view>& in_file) {
  std::set<std::string> modules;
  for (const auto& [name, stored] : in_file) {
    if (name.starts_with("head.")) modules.insert(name.substr(0, name.rfind('.')));
  }
  if (modules.size() != 1) return;
  for (const char* suffix : {".weight", ".bias"}) {
    auto entry = in_file.extract(*modules.begin() + suffix);
    if (entry) in_file.emplace(std::string("head") + suffix, entry.mapped());
  }
}

}  // namespace

NetworkNames find_network(const std::vector<std::string_view>& names, const Holders& holders) {
  std::vector<std::string> current(names.size());
  std::ranges::transform(names, current.begin(), renamed);
  const std::vector<std::string> prefixes = network_prefixes(current);
  const std::string prefix = prefixes.empty() ? "" : prefixes[0];

  NetworkNames network;
  if (prefixes.size() > 1) {
    const std::string place =
        prefix.empty() ? "at the top level" : fmt::format("under '{}'", without_dot(prefix));
    network.remark = fmt::format("The weights are those {}, not those under '{}'.", place,
                                 without_dot(prefixes[1]));
  }
  std::set<std::string_view> other_networks;
  for (const std::string& other : prefixes) {
    if (other != prefix) other_networks.insert(first_part(branch_from(prefix, other)));
  }
  const std::size_t telltale =
      std::ranges::find(current, prefix + std::string(kTelltaleTensor)) - current.begin();
  const auto lies_apart = [&](std::size_t i) {
    return !holders.empty() && telltale < names.size() &&
           holders.at(std::string(names[i])) != holders.at(std::string(names[telltale]));
  };
  // A name as it stands beats a renamed one, which beats an alias.
  std::unordered_map<std::string, std::string_view> renamings;
  std::unordered_map<std::string, std::string_view> aliases;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string_view module = first_part(branch_from(prefix, current[i]));
    if (other_networks.contains(module) || is_training_state(module)) continue;
    if (!current[i].starts_with(prefix)) {
      if (lies_apart(i) && !is_of_a_layer(current[i])) continue;
      network.in_file.emplace(std::string(kBeside).append(names[i]), names[i]);
      continue;
    }
    std::string name = current[i].substr(prefix.size());
    const auto* alias = std::ranges::find_if(
        kAliases, [&](const auto& pair) { return name.starts_with(pair.first); });
    if (alias != kAliases.end()) {
      aliases.emplace(name.replace(0, alias->first.size(), alias->second), names[i]);
    } else if (current[i] == names[i]) {
      network.in_file.emplace(name, names[i]);
    } else if (!renamings.emplace(name, names[i]).second) {
      throw Error("the tensors {} and {} both stand for {}", renamings[name], names[i], name);
    }
  }
  network.in_file.merge(renamings);
  network.in_file.merge(aliases);
  unwrap_head(network.in_file);
  return network;
}

}  // namespace sbcformer
