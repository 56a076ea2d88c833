#include "runtime/cpu/bands.h"

#include <algorithm>

namespace sbcformer {

Interval share_of(int total, int part, int parts) {
  const int first = total * part / parts;
  return {first, total * (part + 1) / parts - first};
}

Phase split_by_channel(const Program& program, const Piece& whole, int threads) {
  const Layer& layer = program.layers[whole.layer];
  const auto [channels, band] = whole.region;
  const int panel = whole.kernel->panel;
  const int pixels = band.count;
  const int tile = whole.kernel->tile_pixels;
  const bool whole_panels = writes_rows(layer) || layer.halo > 0 || layer.heads() > 0;
  const int tiles = whole_panels ? 1 : divide_up(pixels, tile);

  Phase phase{.layers = {static_cast<int>(whole.layer), 1}};
  for (int thread = 0; thread < threads; ++thread) {
    std::vector<Piece>& task = phase.tasks.emplace_back();
    const Interval run = share_of(channels.count / panel * tiles, thread, threads);
    for (int next = run.first; next < run.end();) {
      const int first_tile = next % tiles;
      const int panels = first_tile == 0 ? (run.end() - next) / tiles : 0;
      Region region{{channels.first + next / tiles * panel, std::max(panels, 1) * panel}, band};
      const int taken =
          panels > 0 ? panels * tiles : std::min(tiles - first_tile, run.end() - next);
      if (panels == 0) {
        // A short last tile stays with the one before it, which it has to overlap.
        const auto cut = [&](int at) { return at * tile + tile > pixels ? pixels : at * tile; };
        region.pixels = {band.first + cut(first_tile), cut(first_tile + taken) - cut(first_tile)};
      }
      if (region.pixels.count > 0) task.emplace_back(whole).region = region;
      next += taken;
    }
  }
  return phase;
}

Interval chain_from(const Program& program, int first, int most_windows) {
  Interval chain{first, 1};
  for (; chain.end() < static_cast<int>(program.layers.size()); ++chain.count) {
    const Layer& last = program.layers[chain.end() - 1];
    const Layer& next = program.layers[chain.end()];
    if (!last.block.empty() || (next.halo > 0 && most_windows-- == 0)) break;
  }
  return chain;
}

std::vector<Piece> band_through(const Program& program, Interval chain, int band, int bands) {
  const Layer& last = program.layers[chain.end() - 1];
  const int side = last.shape.side;
  // A convolution by Winograd's filter makes its rows in twos.
  const bool in_twos = last.kernel->operation.starts_with("convolve") && writes_rows(last);
  const int unit = in_twos && bands <= side / 2 ? 2 : 1;
  const Interval units = share_of(side / unit, band, bands);
  Interval pixels{units.first * unit * side, units.count * unit * side};
  std::vector<Piece> pieces(chain.count);
  for (int link = chain.count - 1; link >= 0; --link) {
    const std::size_t index = chain.first + link;
    const Layer& layer = program.layers[index];
    pieces[link] = {index, layer.kernel, {whole_region(layer).channels, pixels}, pixels};
    pixels = pixels_read(layer, program.maps[layer.inputs.front()], pixels);
  }
  return pieces;
}

int bands_for(const Program& program, Interval chain, int band_bytes) {
  int largest = 0;
  for (const Layer& layer : std::span(program.layers).subspan(chain.first, chain.count)) {
    const Map& input = program.maps[layer.inputs.front()];
    largest = std::max(largest, input.pixels() * input.channels * static_cast<int>(sizeof(float)));
  }
  return divide_up(largest, band_bytes);
}

// Only a fused expansion repeats much work at the edges of its band.
int min_rows(const Program& program, int first) {
  return program.layers[first].foldings.size() > 1 ? program.table->banding.min_rows : 2;
}

void make_room(const Program& program, std::span<const Piece> band, WorkSplit& split) {
  for (const Piece& inner : band.first(band.size() - 1)) {
    int& held = split.band_pixels[program.maps[program.layers[inner.layer].output].storage];
    held = std::max(held, inner.band.count);
  }
}

}  // namespace sbcformer
