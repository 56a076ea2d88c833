// A board's caches and memory: when a line arrives, and what moving it costs the other cores.
#pragma once

#include <vector>

#include "tools/cost_model/plugin/cache.h"
#include "tools/cost_model/plugin/channel.h"
#include "tools/cost_model/plugin/prefetcher.h"

namespace sbcformer::cost_model {

enum class Access : std::uint8_t { kLoad, kStore, kPrefetchL1, kPrefetchL2 };

// In bytes.
struct Traffic {
  std::uint64_t into_l1 = 0;
  std::uint64_t from_memory = 0;
  std::uint64_t to_memory = 0;
};

class Memory {
 public:
  explicit Memory(const Board& board);

  // Returns when the instruction is done: a load has its value, and any other has been accepted.
  Cycles access(int core, Line virtual_line, Access kind, Cycles now);

  [[nodiscard]] const Traffic& traffic() const { return traffic_; }

 private:
  // What one core has to itself.
  struct Own {
    explicit Own(const Board& board);
    std::vector<Cache> caches;  // The L1 first.
    Cache small_tlb;
    Cache large_tlb;
    Prefetcher prefetcher;
    std::vector<Cycles> misses;  // When each of the L1's buffers is free again.
    Cycles next_fill = 0;
    Line last_store_miss = 0;
    int stores_in_a_row = 0;
  };

  // These return when they are done, and take physical lines.
  Cycles translate(Own& own, Line page, Cycles now);
  Cycles fill_l1(Own& own, Line line, Cycles& now, bool overwrites = false);
  Cycles beyond_l1(Own& own, Line line, Cycles now, bool overwrites = false);
  Cycles from_shared(Line line, Cycles now, bool overwrites = false);

  void prefetch(Own& own, Line line, Cycles& now, bool into_l1);
  void keep(Own& own, std::size_t level, const Cache::Entry& entry, Cycles now);
  Cycles keep_shared(const Cache::Entry& entry, Cycles now);
  bool take_from_others(const Own& own, Line line, bool writes);

  Board board_;
  std::vector<Own> cores_;
  Cache shared_;
  Channel shared_channel_;
  Channel memory_channel_;
  Traffic traffic_;
};

}  // namespace sbcformer::cost_model
