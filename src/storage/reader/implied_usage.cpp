#include "storage/reader/implied_usage.h"

namespace tagging {
namespace {

// Work is counted in stored entries.
constexpr int64_t kWorkPerBlock = 200;
constexpr int64_t kWorkPerItemInPass = 4;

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
        Slot& slot = slot_for(names.subspan(first, step));
        if (!slot.value.at_hand && (need == Need::All || slot.value.work_left <= 0)) {
            work_out(slot);
        }
        const std::vector<int32_t>& counts = slot.value.by_place;
        if (!slot.value.at_hand) {
            lacking_.push_back(&slot);
        } else if (step == names.size()) {
            by_place_ = counts;
        } else {
            sum_.resize(std::max(sum_.size(), counts.size()));
            add_counts(counts, sum_);
            by_place_ = sum_;
        }
    }
}

IndexReader::Scopes& ImpliedUsage::scope_set_of(std::span<const std::string> scopes) {
    return scopes.size() == scopes_.value.scopes.size()
               ? scopes_
               : index_.scopes({}, [&] { return std::vector<std::string_view>(1, scopes.front()); });
}

ImpliedUsage::Slot& ImpliedUsage::slot_for(std::span<const std::string> scopes) {
    std::string key;
    for (const std::string& scope : scopes) {
        key.append(scope).push_back('\0');
    }
    if (Slot* slot = cache_.counts.find(key)) {
        return *slot;
    }
    // A small scope has about one item in each block that a pass reads.
    int64_t work = index_.highest_item() * kWorkPerItemInPass;
    if (scopes.size() == 1 && scopes.front() != kEveryScope) {
        work = std::min(work, index_.count(index_.items_in_scope(scopes.front())) * kWorkPerBlock);
    }
    return cache_.counts.put(key, {{scopes.begin(), scopes.end()}, work});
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
        counts.at_hand = true;
    });
}

int64_t ImpliedUsage::sum_over_descendants(TagId root) {
    if (!implications_.is_implied(root)) {
        return 0;
    }
    const Merges& merges = implications_.vocabulary_.merges();
    const Family& family = implications_.family_of(root);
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
    for (size_t place = 1; is_exact() && place < by_place_.size(); ++place) {
        add(cache_.tag_by_place[place], by_place_[place]);
    }
    for (TagId tag = 1; !is_exact() && tag < std::ssize(usage_); ++tag) {
        if (usage_[tag] > 0) {
            std::ranges::for_each(implications_.ancestors_of(tag),
                                  [&](TagId root) { add(root, usage_[tag]); });
        }
    }
    return sums;
}

void ImpliedUsage::note_count_of(TagId root) {
    const int64_t lists = std::ssize(implications_.family_of(root).tags) + chunk_of(index_.highest_item());
    const int64_t work = lists * kWorkPerBlock + sum_over_descendants(root);
    for (Slot* slot : lacking_) {
        slot->value.work_left -= work / std::ssize(lacking_);
    }
}

}  // namespace tagging
