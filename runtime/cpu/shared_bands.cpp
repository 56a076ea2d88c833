#include "runtime/cpu/shared_bands.h"

#include <algorithm>
#include <numeric>

#include "runtime/base/variant.h"
#include "runtime/cpu/bands.h"

namespace sbcformer {
namespace {

constexpr int kFloatBytes = sizeof(float);

// In channels: if it can be, a whole panel for each of four threads.
int slice_unit(const Layer& expansion) {
  return std::gcd(expansion.shape.channels, std::max(4 * expansion.kernel->panel, 32));
}

// What may be used again and again. The rest is for scratch, and for weights on their way through.
int working_bytes(const Banding& banding) {
  return banding.shared_bytes * 5 / 8;
}

// By pixel, a thread's part of the band stays in its L1 while the weights pass, and threads write
// no line in common.
Phase split_band(const Program& program, const Piece& whole, int threads) {
  const Layer& layer = program.layers[whole.layer];
  const Interval band = whole.region.pixels;
  const int tile = whole.kernel->tile_pixels;
  const int tiles = band.count / tile;
  const bool even = tiles % threads == 0 || tiles >= 8 * threads;
  if (layer.shape.side <= kTokenSide || writes_rows(layer) || !even)
    return split_by_channel(program, whole, threads);

  Phase phase;
  for (int thread = 0; thread < threads; ++thread) {
    const Interval own = share_of(tiles, thread, threads);
    const int rest = own.end() == tiles ? band.count % tile : 0;
    phase.tasks.push_back({whole});
    phase.tasks.back().back().region.pixels = {band.first + own.first * tile,
                                               own.count * tile + rest};
  }
  return phase;
}

void append(const Program& program, Interval chain, std::span<const Piece> pieces, int threads,
            WorkSplit& split) {
  for (const Piece& whole : pieces) {
    Phase& phase = split.phases.emplace_back(split_band(program, whole, threads));
    phase.layers = chain;
    phase.finishes = &whole == &pieces.back();
  }
}

// Whether the weights leave the maps enough of the cache to stay in it from band to band.
bool weights_stay(const Program& program, Interval chain) {
  const std::size_t end = program.layers[chain.end() - 1].end_of_weights();
  const auto floats = static_cast<int>(end - program.layers[chain.first].first_weight);
  return floats * kFloatBytes <= program.table->banding.shared_bytes / 2;
}

// The twin of an fp32 dense_add's kernel, if the target has one.
const Kernel* accumulating_kernel(const Program& program, const Layer& layer) {
  const Kernel& own = *layer.kernel;
  if (own.operation != "dense_add" || layer.is_int8()) return nullptr;
  const std::string entry =
      "dense_accumulate" + std::string(own.entry.substr(own.operation.size()));
  const auto twin = std::ranges::find(program.table->kernels, entry, &Kernel::entry);
  return twin != program.table->kernels.end() ? &*twin : nullptr;
}

}  // namespace

void share_bands(const Program& program, int first, int threads, WorkSplit& split) {
  const Banding& banding = program.table->banding;
  Interval chain = chain_from(program, first, 2);
  if (!weights_stay(program, chain)) chain = chain_from(program, first, 1);
  // Each band is another pass over weights that cannot stay, so those get the fewest that fit.
  const int band_bytes = weights_stay(program, chain) ? banding.band_bytes : working_bytes(banding);
  const int side = program.layers[chain.end() - 1].shape.side;
  const int bands =
      std::clamp(side / min_rows(program, first), 1, bands_for(program, chain, band_bytes));

  std::vector<Piece> pieces;
  for (int band = 0; band < bands; ++band) {
    const std::vector<Piece> through = band_through(program, chain, band, bands);
    make_room(program, through, split);
    pieces.insert(pieces.end(), through.begin(), through.end());
  }
  append(program, chain, pieces, threads, split);
}

bool can_slice(const Program& program, int first) {
  if (first + 1 == std::ssize(program.layers) || program.layers[first].heads() > 0) return false;
  return slice_unit(program.layers[first]) % program.layers[first].kernel->panel == 0 &&
         accumulating_kernel(program, program.layers[first + 1]) != nullptr;
}

void share_slices(const Program& program, int first, int threads, WorkSplit& split) {
  const Banding& banding = program.table->banding;
  const Interval chain{first, 2};
  const Layer& expansion = program.layers[first];
  const auto [side, width, hidden] = expansion.shape;

  // Every slice reads the band of the input and adds to the band of the output.
  const int map_bytes = 2 * side * side * width * kFloatBytes;
  const int bands = divide_up(map_bytes, working_bytes(banding));
  const int channel_bytes = (2 * width + side * side / bands) * kFloatBytes;
  const int room = std::max(working_bytes(banding) - map_bytes / bands, banding.band_bytes);
  const int unit = slice_unit(expansion);
  const int units = hidden / unit;
  // Each slice repeats a layer norm's statistics, which one panel a thread would not repay.
  const int slices = divide_up(units, std::max(room / channel_bytes / unit, 2));
  split.slice_channels[program.maps[expansion.output].storage] = divide_up(units, slices) * unit;

  std::vector<Piece> pieces;
  for (int band = 0; band < bands; ++band) {
    std::vector<Piece> through = band_through(program, chain, band, bands);
    make_room(program, through, split);
    Piece& make = through.front();
    Piece& use = through.back();
    for (int slice = 0; slice < slices; ++slice) {
      const Interval own = share_of(units, slice, slices);
      make.region.channels = use.terms = {own.first * unit, own.count * unit};
      make.first_held_channel = use.terms.first;
      if (slice > 0) use.kernel = accumulating_kernel(program, program.layers[use.layer]);
      pieces.insert(pieces.end(), {make, use});
    }
  }
  append(program, chain, pieces, threads, split);
}

}  // namespace sbcformer
