// Counts by place, of which most fit a byte.
#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

namespace tagging {

class SmallCounts {
  public:
    [[nodiscard]] int32_t at(uint32_t place) const {
        const uint8_t small = place < small_.size() ? small_[place] : 0;
        return small != kLarge ? small : large_.at(place);
    }

    void add(uint32_t place, int32_t step) {
        const int32_t sum = at(place) + step;
        if (place >= small_.size()) {
            small_.resize(place + 1);
        }
        if (small_[place] == kLarge || sum < 0 || sum >= kLarge) {
            small_[place] = kLarge;
            large_[place] = sum;
        } else {
            small_[place] = static_cast<uint8_t>(sum);
        }
    }

    void shrink_to_fit() { small_.shrink_to_fit(); }

    [[nodiscard]] size_t bytes() const {
        constexpr size_t kBytesPerNode = 40;
        return small_.capacity() + large_.size() * kBytesPerNode;
    }

  private:
    static constexpr uint8_t kLarge = UINT8_MAX;

    std::vector<uint8_t> small_;
    std::unordered_map<uint32_t, int32_t> large_;
};

}  // namespace tagging
