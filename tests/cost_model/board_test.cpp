// The cost model's cores and memory, on patterns whose time can be worked out on paper.
#include <gtest/gtest.h>

#include "tools/cost_model/plugin/core.h"

namespace sbcformer::cost_model {
namespace {

constexpr int kKiB = 1 << 10;
constexpr int kMiB = 1 << 20;
constexpr Board kBoard{.cores = 4,
                       .l1_bytes = 32 * kKiB,
                       .l1_ways = 2,
                       .shared_bytes = kMiB,
                       .shared_latency = 20,
                       .memory_latency = 200,
                       .small_tlb = 32,
                       .large_tlb = 1024,
                       .misses = 8,
                       .shared_cycles = 2,
                       .read_cycles = 25,
                       .write_cycles = 50,
                       .prefetch_lines = 16};

// Each core takes its own run of lines, one instruction a line. Returns the cycles for one line.
Cycles sweep(const Board& board, int cores, Access kind = Access::kLoad) {
  constexpr int kLines = 4 * kMiB / kLineBytes;
  Memory memory(board);
  std::deque<Core> all;
  for (int index = 0; index < cores; ++index) all.emplace_back(board, memory, index);
  for (int line = 0; line < kLines; ++line) {
    for (int index = 0; index < cores; ++index) {
      all[index].enter(0, 1, 1);
      all[index].access(0, index * kLines + line, kind);
    }
  }
  return all.back().now() / kLines;
}

TEST(Board, ChargesALoadTheLatencyOfWhereItsLineIs) {
  Memory memory(kBoard);
  for (const int core : {0, 1}) memory.access(core, 0, Access::kLoad, 0);  // Fills the TLBs.
  EXPECT_EQ(memory.access(0, 1, Access::kLoad, 1000), 1220);
  EXPECT_EQ(memory.access(0, 1, Access::kLoad, 2000), 2000);
  EXPECT_EQ(memory.access(1, 1, Access::kLoad, 3000), 3020);
  // A new page needs its entry first, which is beside the last one.
  EXPECT_EQ(memory.access(0, kPageLines, Access::kLoad, 4000), 4000 + 5 + 20 + 220);
}

TEST(Board, LetsASoftwarePrefetchHideThePartThatItIsEarly) {
  Memory memory(kBoard);
  memory.access(0, 0, Access::kLoad, 0);
  EXPECT_EQ(memory.access(0, 1, Access::kPrefetchL1, 1000), 1000);
  EXPECT_EQ(memory.access(0, 1, Access::kLoad, 1100), 1220);
  memory.access(0, 2, Access::kPrefetchL2, 2000);
  EXPECT_EQ(memory.access(0, 2, Access::kLoad, 3000), 3020);
}

TEST(Board, MakesCoresThatWriteOneLinePassItToAndFro) {
  Memory memory(kBoard);
  for (const int core : {0, 1}) memory.access(core, 0, Access::kLoad, 0);
  memory.access(0, 0, Access::kStore, 1000);
  EXPECT_EQ(memory.access(1, 0, Access::kLoad, 2000), 2000 + 3 * 20);
  EXPECT_EQ(memory.traffic().into_l1, 3 * kLineBytes);
}

TEST(Board, StreamsAtTheLatencyWithoutAPrefetcherAndAtTheBandwidthWithOne) {
  EXPECT_NEAR(sweep(kBoard, 1), 221, 3);
  Board prefetching = kBoard;
  prefetching.streams = 8;
  EXPECT_NEAR(sweep(prefetching, 1), 25, 3);
  EXPECT_NEAR(sweep(prefetching, 4), 4 * 25, 5);
}

TEST(Board, OverlapsTheMissesInItsWindow) {
  Board patient = kBoard;
  patient.window = 4;
  EXPECT_NEAR(sweep(patient, 1), 220 / 4.0, 5);
}

TEST(Board, DoesNotReadWhatAStreamOfStoresOverwrites) {
  Memory memory(kBoard);
  for (int line = 0; line < 4 * kMiB / kLineBytes; ++line)
    memory.access(0, line, Access::kStore, 0);
  EXPECT_LT(memory.traffic().from_memory, 16 * kKiB);
  EXPECT_NEAR(memory.traffic().to_memory, 3 * kMiB, 64 * kKiB);
}

TEST(Board, LosesLinesToScatteredPagesBeforeTheCacheIsFull) {
  const auto read_again = [](int bytes) {
    Memory memory(kBoard);
    for (int line = 0; line < 2 * bytes / kLineBytes; ++line)
      memory.access(0, line % (bytes / kLineBytes), Access::kLoad, line * 1000);
    return static_cast<double>(memory.traffic().from_memory) / bytes - 1;
  };
  EXPECT_LT(read_again(kMiB / 4), 0.01);
  EXPECT_GT(read_again(kMiB * 15 / 16), 0.1);
}

TEST(Caches, ReplaceTheOldestLineOrNearlySo) {
  for (const auto victim : {Cache::Victim::kOldest, Cache::Victim::kNearlyOldest}) {
    Cache cache(4, 4, victim);
    for (const Line line : {0, 1, 2, 3}) EXPECT_EQ(cache.insert({line}).line, Cache::kNone);
    ASSERT_NE(cache.touch(0), nullptr);
    EXPECT_EQ(cache.insert({4}).line, victim == Cache::Victim::kOldest ? 1 : 2);
  }
}

TEST(Branches, ForeseeTheEndOfAShortLoopButNotOfALongOne) {
  for (const int turns : {8, 40}) {
    BranchPredictor predictor;
    int surprises = 0;
    for (int round = 0; round < 100; ++round) {
      for (int turn = 0; turn <= turns; ++turn) {
        const bool foreseen = predictor.arrive(turn < turns ? 0x1000 : 0x1040);
        surprises += round >= 50 && !foreseen ? 1 : 0;
      }
    }
    EXPECT_EQ(surprises >= 50, turns == 40) << turns;
    EXPECT_EQ(surprises == 0, turns == 8) << turns;
  }
}

}  // namespace
}  // namespace sbcformer::cost_model
