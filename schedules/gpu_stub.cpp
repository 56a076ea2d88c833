#include "schedules/schedule.h"
namespace sbcformer::schedules {
Halide::Pipeline schedule_for_gpu(const Parameters&, Ports&) { throw std::runtime_error("x"); }
}
