// SBCFormer's structure, written once for every variant and target.
#pragma once

#include "runtime/model/variant.h"
#include "runtime/program.h"

namespace sbcformer {

Program describe_network(const Variant& variant, int classes, const KernelTable& table);

}  // namespace sbcformer
