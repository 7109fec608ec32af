#include "storage/reader/implied_usage.h"

namespace tagging {
namespace {

// Work is counted in stored entries.
constexpr int64_t kWorkPerBlock = 200;
constexpr int64_t kWorkPerItemInPass = 4;
constexpr int64_t kWorkPerScatteredItem = 8;
constexpr int64_t kWorkPerBound = 20;
constexpr int64_t kUsualWorkWithoutCounts = 100'000;  // of one read, in one scope

// Fewer scopes are counted one by one, so that callers share the counts. More are counted together.
constexpr size_t kFewestCountedTogether = 16;

}  // namespace

ImpliedUsage::ImpliedUsage(ImplicationReader& implications, IndexReader::Scopes& scopes,
                           std::span<const int32_t> usage, Need need)
    : implications_(implications),
      index_(implications.index_),
      cache_(implications.cached()),
      scopes_(scopes),
      usage_(usage) {
    implications.catch_up();
    const std::span<const std::string> names = scopes.value.scopes;
    const size_t step = names.size() >= kFewestCountedTogether ? names.size() : 1;
    for (size_t first = 0; first < names.size(); first += step) {
        const std::span<const std::string> part = names.subspan(first, step);
        const std::string key = ImpliedCounts::key_for(part);
        Slot* slot = cache_.counts.find(key);
        if (slot == nullptr && (need == Need::All || pay_for_pass(part))) {
            slot = &cache_.counts.put(key, {{part.begin(), part.end()}});
            work_out(*slot);
        }
        if (slot != nullptr) {
            parts_.push_back(&slot->value.by_place);
        } else {
            is_exact_ = false;
        }
    }
}

// A small scope has about one item in each block that a pass reads, unless the cache has copies of those.
bool ImpliedUsage::pay_for_pass(std::span<const std::string> scopes) {
    const bool has_copies = index_.has_tags_of_most_items();
    if (!has_copies && cache_.work_without_counts == 0) {
        return false;
    }
    int64_t work = index_.highest_item() * kWorkPerItemInPass;
    if (scopes.size() == 1 && scopes.front() != kEveryScope) {
        const int64_t items = index_.count(index_.items_in_scope(scopes.front()));
        work = std::min(work, items * (has_copies ? kWorkPerScatteredItem : kWorkPerBlock));
    }
    if (has_copies && work <= kUsualWorkWithoutCounts) {
        return true;
    }
    if (work > cache_.work_without_counts) {
        return false;
    }
    cache_.work_without_counts -= work;
    return true;
}

int64_t ImpliedUsage::count_at(uint32_t place) const {
    int64_t sum = 0;
    for (const SmallCounts* part : parts_) {
        sum += part->at(place);
    }
    return sum;
}

IndexReader::Scopes& ImpliedUsage::scope_set_of(std::span<const std::string> scopes) {
    return scopes.size() == scopes_.value.scopes.size()
               ? scopes_
               : index_.scopes({}, [&] { return std::vector<std::string_view>(1, scopes.front()); });
}

void ImpliedUsage::work_out(Slot& slot) {
    IndexReader::Scopes& scopes = scope_set_of(slot.value.scopes);
    const FacetCounts all =
        implications_.count_tags_on(intersection_of({index_.items_in(scopes)}, {index_.restricted_items()}));
    const std::span<const int32_t> carried = all.by_tag.empty() ? usage_.first(0) : index_.usage_in(scopes);
    cache_.counts.change(slot, [&](ImpliedCounts& counts) {
        for (TagId tag = 0; tag < std::ssize(all.by_tag); ++tag) {
            if (const int32_t items = all.by_tag[tag] - Merges::count_in(carried, tag); items != 0) {
                implications_.add_to(counts, tag, items);
            }
        }
        counts.by_place.shrink_to_fit();
    });
    cache_.counts_scopes_together |= slot.value.scopes.size() > 1;
}

int64_t ImpliedUsage::sum_over_descendants(TagId root) {
    if (!implications_.is_implied(root)) {
        return 0;
    }
    const Merges& merges = implications_.vocabulary_.merges();
    const Family& family = implications_.family_of(root);
    cache_.work_without_counts += kWorkPerBound + std::ssize(family.tags);
    int64_t sum = -merges.sum_over_members(root, usage_);
    for (const TagId tag : family.tags) {
        sum += Merges::count_in(usage_, tag);
    }
    for (const TagId concealed : family.concealed) {
        sum += merges.sum_over_members(concealed, usage_);
    }
    return std::min<int64_t>(sum, index_.highest_item());
}

std::vector<int32_t> ImpliedUsage::added_to_usage() {
    std::vector<int32_t> sums(usage_.begin(), usage_.end());
    const auto add = [&](TagId tag, int64_t items) {
        sums.resize(std::max(sums.size(), static_cast<size_t>(tag) + 1));
        const int64_t most = int64_t{Merges::count_in(usage_, tag)} + index_.highest_item();
        sums[tag] = static_cast<int32_t>(std::min({sums[tag] + items, most, int64_t{INT32_MAX}}));
    };
    for (uint32_t place = 1; is_exact() && place < cache_.tag_by_place.size(); ++place) {
        add(cache_.tag_by_place[place], count_at(place));
    }
    for (TagId tag = 1; !is_exact() && tag < std::ssize(usage_); ++tag) {
        if (usage_[tag] > 0) {
            std::ranges::for_each(implications_.ancestors_of(tag),
                                  [&](TagId root) { add(root, usage_[tag]); });
        }
    }
    cache_.work_without_counts += is_exact() ? 0 : std::ssize(usage_);
    return sums;
}

void ImpliedUsage::note_count_of(TagId root) {
    const int64_t lists = std::ssize(implications_.family_of(root).tags) + chunk_of(index_.highest_item());
    const int64_t work = lists * kWorkPerBlock + sum_over_descendants(root);
    cache_.work_without_counts += work;
}

}  // namespace tagging
