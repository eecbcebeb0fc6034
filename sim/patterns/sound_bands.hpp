#pragma once

#include "modules/sound/spectrum_kernels.hpp"
#include "sim/patterns/encoding.hpp"

namespace tapline {

/// Triangular bands, evenly spaced in mels, over the power spectrum of a Hann window of 32 ms.
sound::SpectrumPlan mel_plan(double rate, const MelOptions& options);

}  // namespace tapline
