// The cuts that both kinds of work split are made of.
#pragma once

#include "runtime/cpu/work_split.h"

namespace sbcformer {

// One of `parts` nearly equal parts.
Interval share_of(int total, int part, int parts);

// Gives each thread an equal run of tiles, counted panel by panel.
Phase split_by_channel(const Program& program, const Piece& whole, int threads);

// The layers from `first` on that one band passes through. Each window among them, after the first
// layer, makes neighbouring bands compute rows twice in all the layers before it.
Interval chain_from(const Program& program, int first, int most_windows);

// What each layer of the chain computes for one band of the last layer's rows.
std::vector<Piece> band_through(const Program& program, Interval chain, int band, int bands);

// A layer reads its band of input once for every panel, so that band has to stay in cache.
int bands_for(const Program& program, Interval chain, int band_bytes);

// The fewest rows that are worth a band of the chain that begins with this layer.
int min_rows(const Program& program, int first);

// Lets the maps inside a chain hold this band.
void make_room(const Program& program, std::span<const Piece> band, WorkSplit& split);

}  // namespace sbcformer
