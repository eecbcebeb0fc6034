#include "modules/tally/row_counter.hpp"

#include <algorithm>

#include "modules/core/heartbeat.hpp"

namespace tapline::tally {
namespace {

GroupPlan plan_of(const Group& group, std::size_t channel_stride, std::size_t delay) {
  GroupPlan plan;
  for (std::size_t number = 0; number < group_inputs; ++number) {
    const GroupInput& input = group.inputs[number];
    plan.offsets[number] = static_cast<std::ptrdiff_t>(input.channel * channel_stride) -
                           static_cast<std::ptrdiff_t>(input.tap * delay);
    plan.is_change[number] = input.is_change;
    plan.terms[number].fill(GroupPlan::nothing);
  }
  for (std::size_t neuron = 0; neuron < group_neurons; ++neuron) {
    plan.thresholds[neuron] = group.neurons[neuron].threshold;
    std::size_t terms = 0;
    for (std::size_t input = 0; input < group_inputs; ++input) {
      if (const std::int8_t weight = group.neurons[neuron].weights[input]; weight != 0)
        plan.terms[terms++][neuron] =
            static_cast<std::uint8_t>(weight > 0 ? input : GroupPlan::negated + input);
    }
    plan.most_terms = std::max(plan.most_terms, terms);
  }
  return plan;
}

/// `middle` is the offset of a sample at the middle level.
void place(const Group& group, const GroupPlan& plan, std::ptrdiff_t middle, GroupBlock& block,
           std::size_t lane) {
  for (std::size_t input = 0; input < group_inputs; ++input) {
    block.offsets[input][lane] = plan.offsets[input];
    block.references[input][lane] = plan.is_change[input] ? plan.offsets[input] - 1 : middle;
  }
  for (std::size_t neuron = 0; neuron < group_neurons; ++neuron) {
    block.thresholds[neuron][lane] = group.neurons[neuron].threshold;
    for (std::size_t input = 0; input < group_inputs; ++input)
      block.weights[neuron][input][lane] = std::int16_t{group.neurons[neuron].weights[input]};
  }
}

}  // namespace

RowCounter::RowCounter(std::size_t channels, Steps delay, std::span<const Group> groups, std::size_t batch)
    : channels_(channels),
      delay_(delay.count),
      history_((taps - 1) * delay_ + 1),
      capacity_(history_ + std::max(history_, batch)),
      samples_((channels + 1) * capacity_ + samples_overread, middle_level) {
  set_groups(groups);
}

void RowCounter::set_groups(std::span<const Group> groups) {
  counts();
  plans_.clear();
  blocks_.assign(ceil_div(groups.size(), GroupBlock::groups), {});
  for (std::size_t number = 0; number < groups.size(); ++number) {
    plans_.push_back(plan_of(groups[number], capacity_, delay_));
    place(groups[number], plans_.back(), static_cast<std::ptrdiff_t>(channels_ * capacity_),
          blocks_[number / GroupBlock::groups], number % GroupBlock::groups);
  }
  rows_.resize(blocks_.size() * GroupBlock::groups);
  counts_.resize(groups.size() * group_rows);
}

void RowCounter::clear() {
  end_ = waiting_ = 0;
  std::ranges::fill(counts_, 0);
}

void RowCounter::add(Pixels frame, bool counts) {
  if (waiting_ > 0 && (!counts || end_ == capacity_)) this->counts();
  if (end_ == 0 || end_ == capacity_) {
    for (std::size_t channel = 0; channel < channels_; ++channel) {
      std::int16_t* row = &samples_[channel * capacity_];
      end_ == 0 ? std::fill_n(row, history_, frame[channel])
                : std::copy_n(row + end_ - history_, history_, row);
    }
    end_ = history_;
  }
  for (std::size_t channel = 0; channel < channels_; ++channel)
    samples_[channel * capacity_ + end_] = frame[channel];
  ++end_;
  waiting_ += counts ? 1 : 0;
}

std::span<std::uint32_t> RowCounter::counts() {
  if (waiting_ > 0) {
    count_rows(plans_, &samples_[end_ - waiting_], waiting_, counts_.data());
    waiting_ = 0;
    heartbeat();
  }
  return counts_;
}

std::span<const RowSet> RowCounter::newest_rows() {
  waiting_ = 0;
  mark_frame(blocks_, &samples_[end_ - 1], rows_.data());
  return std::span{rows_}.first(plans_.size());
}

std::vector<RowSet> RowCounter::rows_of(const Group& group) const {
  const std::size_t frames = end_ - history_;
  std::vector<RowSet> rows(frames + samples_overread);
  mark_rows(plan_of(group, capacity_, delay_), &samples_[history_], frames, rows.data());
  rows.resize(frames);
  return rows;
}

}  // namespace tapline::tally
