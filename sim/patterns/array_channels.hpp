#pragma once

#include <span>
#include <string>

#include "sim/patterns/array.hpp"

// Which of an array's numbers are its channels.
namespace tapline {

/// Keeps the columns of a headed array that are channels, as for a table: those that were learned, in that
/// order, or else all but times and row numbers. Afterwards it has headings only if they name channels.
/// Returns a warning, or an empty text. Throws an InputError if a learned heading is missing.
std::string choose_channels(DecodedArray& array, const Encoding& learned, const Location& where);

/// Whether recordings that are read as (frames, channels) look as if time were their last axis.
bool time_may_be_last(std::span<const double> recordings, std::size_t frames, std::size_t channels);

}  // namespace tapline
