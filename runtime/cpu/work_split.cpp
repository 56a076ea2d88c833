#include "runtime/cpu/work_split.h"

#include <algorithm>
#include <utility>

#include "runtime/model/variant.h"

namespace sbcformer {
namespace {

Interval share_of(int total, int part, int parts) {
  const int first = total * part / parts;
  return {first, total * (part + 1) / parts - first};
}

// Gives each thread an equal run of tiles, counted panel by panel.
Phase split_by_channel(const Program& program, int index, int threads) {
  const Layer& layer = program.layers[index];
  const int panel = layer.kernel->panel;
  const int pixels = layer.shape.side * layer.shape.side;
  const int tile = layer.kernel->tile_pixels;
  const bool whole_panels = writes_rows(layer) || layer.halo > 0 || layer.heads() > 0;
  const int tiles = whole_panels ? 1 : divide_up(pixels, tile);

  Phase phase{.layers = {index, 1}};
  for (int thread = 0; thread < threads; ++thread) {
    std::vector<Piece>& task = phase.tasks.emplace_back();
    const Interval run = share_of(layer.panels() * tiles, thread, threads);
    for (int next = run.first; next < run.end();) {
      const int first_tile = next % tiles;
      const int panels = first_tile == 0 ? (run.end() - next) / tiles : 0;
      Region region{{next / tiles * panel, std::max(panels, 1) * panel}, {0, pixels}};
      const int taken =
          panels > 0 ? panels * tiles : std::min(tiles - first_tile, run.end() - next);
      if (panels == 0) {
        // A short last tile stays with the one before it, which it has to overlap.
        const auto cut = [&](int at) { return at * tile + tile > pixels ? pixels : at * tile; };
        region.pixels = {cut(first_tile), cut(first_tile + taken) - cut(first_tile)};
      }
      if (region.pixels.count > 0) task.push_back({static_cast<std::size_t>(index), region});
      next += taken;
    }
  }
  return phase;
}

// The layers from `first` on that one band passes through.
Interval chain_from(const Program& program, int first) {
  Interval chain{first, 1};
  bool recomputes = false;
  for (; chain.end() < static_cast<int>(program.layers.size()); ++chain.count) {
    const Layer& last = program.layers[chain.end() - 1];
    const Layer& next = program.layers[chain.end()];
    // Each window makes neighbouring bands compute rows twice, in all the layers before it.
    if (!last.block.empty() || (next.halo > 0 && std::exchange(recomputes, true))) break;
  }
  return chain;
}

std::vector<Piece> band_through(const Program& program, Interval chain, int band, int bands) {
  const int side = program.layers[chain.end() - 1].shape.side;
  const Interval rows = share_of(side, band, bands);
  Interval pixels{rows.first * side, rows.count * side};
  std::vector<Piece> pieces(chain.count);
  for (int link = chain.count - 1; link >= 0; --link) {
    const std::size_t index = chain.first + link;
    const Layer& layer = program.layers[index];
    pieces[link] = {index, {whole_region(layer).channels, pixels}};
    pixels = pixels_read(layer, program.maps[layer.inputs.front()], pixels);
  }
  return pieces;
}

// A layer reads its band of input once for every panel, so that band has to stay in cache.
int bands_for(const Program& program, Interval chain, int threads) {
  const int side = program.layers[chain.end() - 1].shape.side;
  int largest = 0;
  for (const Layer& layer : std::span(program.layers).subspan(chain.first, chain.count)) {
    const Map& input = program.maps[layer.inputs.front()];
    largest = std::max(largest, input.pixels() * input.channels * static_cast<int>(sizeof(float)));
  }
  return std::min(side, round_up(divide_up(largest, program.table->banding.band_bytes), threads));
}

Phase split_by_rows(const Program& program, Interval chain, int threads, WorkSplit& split) {
  Phase phase{.layers = chain};
  const int bands = bands_for(program, chain, threads);
  for (int thread = 0; thread < threads; ++thread) {
    std::vector<Piece>& task = phase.tasks.emplace_back();
    const Interval own = share_of(bands, thread, threads);
    for (int band = own.first; band < own.end(); ++band) {
      const std::vector<Piece> pieces = band_through(program, chain, band, bands);
      task.insert(task.end(), pieces.begin(), pieces.end());
      for (const Piece& inner : std::span(pieces).first(pieces.size() - 1)) {
        int& held = split.band_pixels[program.maps[program.layers[inner.layer].output].storage];
        held = std::max(held, inner.region.pixels.count);
      }
    }
  }
  return phase;
}

}  // namespace

WorkSplit split_work(const Program& program, int threads) {
  WorkSplit split{.band_pixels = std::vector<int>(program.maps.size())};
  for (int index = 0; index < static_cast<int>(program.layers.size());) {
    const Layer& layer = program.layers[index];
    const int side = layer.shape.side;
    // Only a fused expansion repeats much work at the edges of its band.
    const int min_rows = layer.foldings.size() > 1 ? program.table->banding.min_rows : 2;
    const bool by_rows =
        program.table->banding.band_bytes > 0 && side > kTokenSide && side >= threads * min_rows;
    split.phases.push_back(by_rows
                               ? split_by_rows(program, chain_from(program, index), threads, split)
                               : split_by_channel(program, index, threads));
    index = split.phases.back().layers.end();
  }
  return split;
}

Interval pixels_read(const Layer& layer, const Map& input, Interval output_pixels) {
  const int side = layer.shape.side;
  const int first_row = output_pixels.first / side;
  const int end_row = divide_up(output_pixels.end(), side);
  const int first = std::max(0, first_row * input.side / side - layer.halo);
  // At stride 2 the last window ends on the last row of its own 2x2 square.
  const int end = std::min(
      input.side, divide_up(end_row * input.side, side) + (input.side == side ? layer.halo : 0));
  return {first * input.side, (end - first) * input.side};
}

}  // namespace sbcformer
