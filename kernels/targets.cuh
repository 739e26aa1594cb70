// A row of targets, as LossKernels.java defines it.
#pragma once

#include "common.cuh"

enum TargetColumn { NEXT_TYPE, WAIT, WEIGHT, TARGET_COLUMNS };
