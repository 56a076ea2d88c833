// The schedules that a parameter file can name. Each builds one kernel's pipeline.
#pragma once

#include "schedules/ports.h"

namespace sbcformer::schedules {

Halide::Pipeline schedule_for_cpu(const Parameters& parameters, Ports& ports);
Halide::Pipeline schedule_for_gpu(const Parameters& parameters, Ports& ports);
Halide::Pipeline autoschedule(const Parameters& parameters, Ports& ports,
                              const Halide::Target& target);

}  // namespace sbcformer::schedules
