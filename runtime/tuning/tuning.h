// The choices that only the machine itself can settle, and a kernel table with them applied.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/kernels/kernel_table.h"

namespace sbcformer {

// Layers of this shape, where zero is any size, use the kernel with this entry if it fits them.
struct KernelChoice {
  LayerShape shape;
  std::string entry;

  bool operator==(const KernelChoice&) const = default;
};

// As constructed, it changes nothing.
struct Tuning {
  int threads = 0;  // The most that are worth using on one image; zero for all.
  std::optional<Banding> banding;
  std::vector<KernelChoice> kernels;

  bool operator==(const Tuning&) const = default;
};

bool is_valid(const Banding& banding);

class TunedTable {
 public:
  // Throws Error if the tuning names a kernel that `base` lacks, or its banding is not valid.
  TunedTable(const KernelTable& base, const Tuning& tuning);
  TunedTable(const TunedTable&) = delete;
  TunedTable& operator=(const TunedTable&) = delete;
  ~TunedTable() = default;

  [[nodiscard]] const KernelTable& table() const { return table_; }

 private:
  std::vector<Kernel> kernels_;
  KernelTable table_;
};

}  // namespace sbcformer
