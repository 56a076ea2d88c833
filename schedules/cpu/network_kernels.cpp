// The loop nests of the network's kernels on a CPU. A kernel is serial: the runtime gives each
// thread its own region of the output.
#include "schedules/cpu/code_loops.h"
#include "schedules/cpu/lane_reduction.h"
#include "schedules/cpu/motion_kernels.h"
#include "schedules/cpu/support_kernels.h"
#include "schedules/passes/weight_stream.h"

namespace sbcformer::schedules {
namespace {

using Halide::LoopLevel;

class CpuSchedule {
 public:
  CpuSchedule(const Parameters& parameters, Ports& ports, const CoreLoops& core)
      : parameters_(parameters),
        ports_(ports),
        core_(core),
        op_(ports.define()),
        lanes_(parameters.lanes),
        panel_width_(parameters.panel) {}

  Halide::Pipeline build() {
    if (op_.attention) {
      attention(*op_.attention);
    } else if (op_.pooled.defined()) {
      op_.pooled.compute_root().vectorize(c, lanes_, TailStrategy::RoundUp);
      statistics(*op_.norm);
      op_.output.vectorize(c, lanes_, TailStrategy::RoundUp);
    } else if (op_.depthwise) {
      expansion();
    } else if (op_.winograd) {
      squares(*op_.winograd);
    } else if (op_.multiplies()) {
      op_.output.split(c, panel_, c, panel_width_, TailStrategy::RoundUp);
      register_tiles(op_.output);
      op_.output.reorder(c, pixel_, tile_, panel_);
      if (parameters_.block_tiles > 0) {
        // A block's codes stay in the cache for all panels.
        op_.output.split(tile_, block_, tile_, parameters_.block_tiles, TailStrategy::GuardWithIf);
        op_.output.reorder(tile_, panel_, block_).never_partition_all();
      }
      if (op_.padded_input.defined() && !parameters_.lane_operands) pad_input();
      if (op_.norm) statistics(*op_.norm);
    } else {
      op_.output.vectorize(c, panel_width_, TailStrategy::RoundUp);
    }
    Halide::Pipeline pipeline(op_.output);
    if (op_.multiplies()) stream_panels(pipeline);
    if (op_.attention) stream_position_bias(pipeline);
    if (op_.product) core_.adapt(pipeline, op_, parameters_, ports_, step_);
    return pipeline;
  }

 private:
  // A tile's sums, one panel wide, stay in registers for the whole reduction. Each term then costs
  // panel / lanes weight loads and tile_pixels broadcasts, for their product in multiply-adds.
  void register_tiles(Func consumer) {
    // A band can be one row of a 14x14 map.
    if (parameters_.tile_pixels > 2 * kTokenSide)
      throw std::runtime_error("a tile has at most 14 pixels");
    // The last tile overlaps the one before it, so a kernel that works in place needs whole tiles.
    const auto tail = parameters_.pairs > 0 ? TailStrategy::RoundUp : TailStrategy::ShiftInwards;
    consumer.split(p, tile_, pixel_, parameters_.tile_pixels, tail).vectorize(c).unroll(pixel_);

    if (op_.quantized) {
      const bool in_blocks = parameters_.block_tiles > 0;
      quantize_input(*op_.quantized, parameters_,
                     in_blocks ? LoopLevel(consumer, block_) : LoopLevel::root());
      return core_.sum_codes(*op_.quantized, parameters_, {consumer, tile_}, step_);
    }

    Product& product = *op_.product;
    const RVar term("term_in_step");
    const RVar window = product.terms.y;
    product.sum.compute_at(consumer, tile_).store_in(MemoryType::Register).vectorize(c).unroll(p);
    product.sum.update()
        .split(product.terms.x, step_, term, parameters_.unroll)
        .reorder(c, p, term, step_, window)
        .vectorize(c)
        .unroll(p)
        .unroll(term);
    if (parameters_.depth == 3) product.sum.update().unroll(window, parameters_.unroll_taps);
  }

  // Each part is a matrix product of its own, over all squares of a block of rows.
  void squares(WinogradConvolution& w) {
    Func& output = op_.output;
    output.split(c, panel_, c, panel_width_, TailStrategy::RoundUp)
        .split(y, block_, y, parameters_.winograd_rows, TailStrategy::GuardWithIf)
        .reorder(c, x, y, panel_, block_)
        .vectorize(c)
        .unroll(x, 2)
        .never_partition_all();
    // Halide's own bound is the whole map. A block may begin in the middle of a square.
    const int most = std::max((parameters_.winograd_rows / 2 + 1) * parameters_.side / 2,
                              parameters_.tile_pixels);
    w.differences.compute_at(output, block_).hoist_storage_root().bound_storage(p, most);
    w.differences.bound(x, 0, 5).bound(y, 0, 5).reorder(x, y, k).unroll(x).unroll(y);
    w.differences.split(k, vector_, k, std::min(lanes_, 8), TailStrategy::RoundUp)
        .reorder(k, x, y, vector_)
        .vectorize(k)
        .never_partition_all();
    w.filter.compute_at(output, panel_).hoist_storage_root();
    w.filter.bound(x, 0, 4).bound(y, 0, 4).reorder(c, x, y, k).vectorize(c).unroll(x).unroll(y);

    Func parts = w.sum.in();
    parts.compute_at(output, panel_).hoist_storage_root().bound_storage(p, most);
    parts.bound(part, 0, 9);
    parts.split(p, tile_, pixel_, parameters_.tile_pixels, TailStrategy::ShiftInwards);
    parts.vectorize(c).unroll(pixel_).never_partition_all();
    const RVar term("term_in_step");
    w.sum.compute_at(parts, tile_).store_in(MemoryType::Register).vectorize(c).unroll(p);
    w.sum.update()
        .split(w.terms.x, step_, term, parameters_.unroll)
        .reorder(c, p, term, step_, w.terms.y, w.terms.z)
        .vectorize(c)
        .unroll(p)
        .unroll(term);
  }

  void pad_input() const {
    Func padded = op_.padded_input;
    padded.compute_root();
    if (parameters_.depth == 3) {
      padded.bound(c, 0, 3).vectorize(c).vectorize(x, lanes_);
    } else if (parameters_.depth != 0) {
      padded.vectorize(c);
    } else {
      // Eight divides every map's channel count, and sixteen does not.
      padded.vectorize(c, std::min(lanes_, 8), TailStrategy::RoundUp);
    }
  }

  void statistics(LayerNorm& norm) const {
    const RVar block("block");
    const RVar channel("channel_in_block");
    const Var lane("lane");
    // Two vectors of partial sums, to hide some of the adder's latency.
    Func partial = norm.moments.update()
                       .split(norm.channels, block, channel, 2 * lanes_)
                       .rfactor(channel, lane);
    norm.scale.compute_root();
    if (op_.quantized) norm.mean.compute_root();
    norm.moments.compute_root();
    reduce_lanes(norm.moments, channel, 2 * lanes_, p);
    partial.compute_at(norm.moments, p)
        .vectorize(lane)
        .update()
        .reorder(lane, block)
        .vectorize(lane);
  }

  // A panel of the hidden map goes through both layers before the next is begun, so the map between
  // them never leaves the cache. Four padded rows of it exist at a time.
  void expansion() {
    op_.output.split(c, panel_, c, panel_width_, TailStrategy::RoundUp);
    op_.biased.compute_at(op_.output, panel_).hoist_storage_root().bound_extent(c, panel_width_);
    register_tiles(op_.biased);

    op_.output.split(c, vector_, c, lanes_).reorder(c, x, vector_, y, panel_).vectorize(c);
    op_.output.unroll(x, parameters_.unroll_columns);
    Func padded = op_.depthwise->padded;
    padded.store_at(op_.output, panel_).compute_at(op_.output, y).fold_storage(y, 4).vectorize(c);
    // With few vectors a pixel, a loop over pixels spends more on its edges than on the GELU.
    if (parameters_.unroll_rows) padded.unroll(x);
  }

  // Scores are vectorised across queries, so that the softmax needs no sum within a vector.
  void attention(Attention& a) {
    const int value_size = 2 * parameters_.depth;
    const int queries = parameters_.tile_queries;
    const Var group("group");
    a.output.split(c, panel_, c, value_size, TailStrategy::RoundUp)
        .split(c, group, c, parameters_.tile_channels)
        .split(p, tile_, pixel_, parameters_.tile_pixels, TailStrategy::ShiftInwards)
        .reorder(c, pixel_, tile_, group, panel_)
        .vectorize(c, lanes_)
        .unroll(c)
        .unroll(pixel_);
    const LoopLevel each_head(a.output, panel_);

    a.mixed.compute_at(a.output, tile_).store_in(MemoryType::Register).vectorize(c).unroll(p);
    a.mixed.update()
        .rename(a.other_grid.y, step_)
        .reorder(c, p, a.other_grid.x, step_)
        .vectorize(c)
        .unroll(p);

    // A whole head's values would outgrow a 32 KB cache.
    const LoopLevel values(a.output, parameters_.values_by_tile ? group : panel_);
    a.local.padded.compute_at(values).vectorize(c).unroll(x);
    a.value.compute_at(values).split(c, group, c, lanes_).reorder(c, x, group, y);
    a.value.vectorize(c).unroll(x, parameters_.unroll_columns);

    a.query.compute_at(each_head).reorder(k, p).unroll(k);
    Func scores = a.score.in();
    scores.compute_at(each_head)
        .split(p, group, p, queries, TailStrategy::RoundUp)
        .split(other, tile_, other, parameters_.tile_keys, TailStrategy::ShiftInwards)
        .reorder(p, other, group, tile_)
        .vectorize(p)
        .unroll(other);
    a.score.compute_at(scores, group).store_in(MemoryType::Register).vectorize(p).unroll(other);
    a.score.update().reorder(p, other, a.key_channels).vectorize(p).unroll(other);

    for (Func each : {a.highest, a.weight, a.total, a.share}) {
      each.compute_at(each_head).align_bounds(p, queries).vectorize(p);
    }
    for (Func each : {a.highest, a.total}) each.update().reorder(p, a.others).vectorize(p);
  }

  [[nodiscard]] Expr tiles_in(const Expr& pixels) const {
    const int tile = parameters_.tile_pixels;
    return (pixels + tile - 1) / tile;
  }

  // The pixels, or the squares of them, that a panel meets before the next is begun.
  [[nodiscard]] Expr pixels_of_panel() const {
    const OutputImageParam output = op_.output.output_buffer();
    const Expr first = output.dim(1).extent();
    if (op_.winograd) return first * min(output.dim(2).extent(), parameters_.winograd_rows) / 4;
    if (output.dimensions() == 3) return first * output.dim(2).extent();
    const int block = parameters_.block_tiles * parameters_.tile_pixels;
    return block > 0 ? min(first, block) : first;
  }

  [[nodiscard]] Expr steps_of_tile() const {
    const int step = parameters_.form().step > 0 ? 1 : parameters_.unroll;
    if (op_.winograd) return op_.winograd->terms.x.extent() / step * WinogradConvolution::kProducts;
    const RDom terms = op_.product ? op_.product->terms : op_.quantized->terms;
    const int passes =
        parameters_.pair_distance > 0 ? panel_width_ / parameters_.register_channels : 1;
    return terms.x.extent() / step * terms.y.extent() * passes *
           (op_.product ? 1 : op_.quantized->parts);
  }

  void stream_panels(Halide::Pipeline& pipeline) {
    const Expr pixels = pixels_of_panel();
    const Expr steps = steps_of_tile();
    const ImageParam& weights = ports_.weights();
    // A call may be given only some of a panel's rows, but always all of its codes.
    const Expr floats =
        op_.quantized ? weights.dim(2).stride() : weights.dim(1).extent() * panel_width_;
    // 32-bit Arm would call a library to divide integers.
    const int distance = parameters_.prefetch_distance;
    const Expr all_steps =
        Halide::cast<float>(max(distance > 0 ? steps : steps * tiles_in(pixels), 1));
    stream(pipeline, weights, Halide::cast<int>(floats * 4 / all_steps) + (distance > 0 ? 0 : 1),
           distance);
  }

  // The next head's table arrives while this head's values are mixed.
  void stream_position_bias(Halide::Pipeline& pipeline) {
    const Expr steps = panel_width_ / parameters_.tile_channels * tiles_in(kTokens) * kTokenSide;
    const ImageParam position_bias = ports_.buffers().back();
    stream(pipeline, position_bias, kTokens * kPaddedTokens * 4 / steps + 1);
  }

  void stream(Halide::Pipeline& pipeline, const ImageParam& weights, const Expr& bytes_per_step,
              int distance = 0) {
    const ImageParam upcoming = ports_.buffer("upcoming", 0);
    if (parameters_.prefetches == 0) return;
    stream_weights(pipeline, {.weights = weights,
                              .upcoming = upcoming,
                              .first_panel = op_.output.output_buffer().dim(0).min() / panel_width_,
                              .panel_loop = panel_,
                              .tile_loop = tile_,
                              .step_loop = step_,
                              .bytes_per_step = bytes_per_step,
                              .prefetches_per_step = parameters_.prefetches,
                              .distance = distance});
  }

  const Parameters& parameters_;
  Ports& ports_;
  const CoreLoops& core_;
  Operation op_;
  int lanes_;
  int panel_width_;
  Var panel_{"panel"};
  Var block_{"pixel_block"};
  Var vector_{"vector"};
  Var tile_{"tile"};
  Var pixel_{"pixel"};
  RVar step_{"step"};
};

}  // namespace

Halide::Pipeline schedule_for_cpu(const Parameters& parameters, Ports& ports,
                                  const CoreLoops& core) {
  if (parameters.operation == "resize_across") return resize_across(ports);
  if (parameters.operation == "resize_down") return resize_down(ports);
  if (parameters.operation == "peak") return peak(parameters, ports);
  if (parameters.operation == "add_product") return add_product(parameters, ports);
  if (parameters.operation == "exponentiate") return exponentiate(parameters, ports);
  if (parameters.operation == "motion_detail") return motion_detail(ports);
  if (parameters.operation == "motion_change") return motion_change(ports);
  if (parameters.operation == "motion_learn") return motion_learn(ports);
  if (parameters.operation == "motion_flicker") return motion_flicker(ports);
  return CpuSchedule(parameters, ports, core).build();
}

}  // namespace sbcformer::schedules
