#include "storage/reader/field_reader.h"

namespace tagging {

class FieldReader::ColumnTester final : public ItemTester {
  public:
    ColumnTester(FieldReader& reader, FieldId field, std::vector<ValueRange> ranges)
        : reader_(reader), field_(field), ranges_(std::move(ranges)) {}

    bool passes(ItemNumber item) override {
        const std::optional<int64_t> value = reader_.value_of(field_, item);
        return value && is_in_range(*value);
    }

    ChunkView select(ChunkIndex chunk, ChunkView candidates) override {
        pg::check_for_interrupts();
        const Column& column = reader_.column(field_, chunk, candidates);
        const ValueRange whole{ranges_.front().low, ranges_.back().high};
        if (ranges_.size() == 1) {
            return column.select(candidates, whole, room_);
        }
        room_.array.clear();
        column.for_each(chunk, candidates, false, whole, [&](ItemNumber item, int64_t value) {
            if (is_in_range(value)) {
                room_.array.push_back(item);
            }
        });
        return view_of(room_.array, chunk);
    }

  private:
    [[nodiscard]] bool is_in_range(int64_t value) const {
        const auto range = std::ranges::lower_bound(ranges_, value, {}, &ValueRange::high);
        return range != ranges_.end() && range->low <= value;
    }

    FieldReader& reader_;
    FieldId field_;
    std::vector<ValueRange> ranges_;
    Column::Room room_;
};

ItemSet FieldReader::items_with(FieldId field) {
    return field == kItemTypeField ? items_in(field, {}) : lists_.items(list_key(ListKind::FieldSet, field));
}

ItemSet FieldReader::items_of_type(std::string_view type) {
    const std::string own(type);
    return union_of({items_with_any(kItemTypeField, {&own, 1}),
                     items_in(kItemTypeField, TextRange::starting_with(own + ':'))});
}

ItemSet FieldReader::items_with_any(FieldId field, std::span<const std::string> texts) {
    return lists_.items_in_any(texts.size(),
                               [&](size_t i) { return text_list_start(field, texts[i]) + '\0'; });
}

ItemSet FieldReader::items_in(FieldId field, const TextRange& range) {
    constexpr size_t kMaxSeparateSets = 16;
    std::vector<ItemSet> sets;
    UnionBuilder rest;
    std::vector<ItemNumber> items;
    walk_texts(field, range, false,
               [&](std::string_view, std::span<const ItemNumber> few, const ItemSet& set) {
                   for (const ItemNumber item : few) {
                       rest.add(item);
                   }
                   if (set && sets.size() < kMaxSeparateSets) {
                       sets.push_back(set);
                       return true;
                   }
                   for (ChunkIndex chunk = 0; set && chunk <= chunk_of(cache_.highest_item); ++chunk) {
                       set->view(chunk).list(chunk, items);
                       rest.add(items);
                   }
                   return true;
               });
    sets.push_back(std::move(rest).finish());
    return union_of(std::move(sets));
}

// A list that has recent changes, or that goes on in another block, is left to the ListReader and skipped.
void FieldReader::walk_texts(FieldId field, const TextRange& range, bool backward, const VisitText& visit) {
    // The keys from `low` up to `end` are still to be visited.
    std::string low = text_list_start(field, range.low);
    std::string end = text_list_start(field, range.end);
    const size_t shared = std::ranges::mismatch(low, end).in1 - low.begin();
    const std::string start = low.substr(0, shared);
    if (low >= end) {
        return;
    }
    const std::vector<std::string_view> changed = cache_.recent.lists_starting(start);
    std::vector<Fragment> fragments;
    std::vector<ItemNumber> items;
    // A block's bound can lie in a list of which it has nothing left, so passing it must not move `low`.
    for (std::string position = low; position < end;) {
        pg::check_for_interrupts();
        const BlockReader::Block block = lists_.blocks().block_at(backward ? end : position);
        const auto is_at_edge = [&](std::string_view list) {
            return block->after.starts_with(list) || block->bound.starts_with(list);
        };
        // One with nothing encoded stands for a list that is read whole.
        fragments.clear();
        BlockReader::visit_fragments(*block, start, [&](const Fragment& fragment) {
            if (!std::ranges::binary_search(changed, fragment.list)) {
                fragments.push_back(is_at_edge(fragment.list) ? Fragment{fragment.list, {}} : fragment);
            }
        });
        for (auto next = std::ranges::lower_bound(changed, block->after.substr(0, block->after.find('\0')));
             next != changed.end() && *next <= block->bound; ++next) {
            fragments.push_back({*next, {}});
        }
        std::ranges::stable_sort(fragments, [&](const Fragment& left, const Fragment& right) {
            return backward ? left.list > right.list : left.list < right.list;
        });
        for (auto first = fragments.begin(), next = first; first != fragments.end(); first = next) {
            const std::string_view list = first->list;
            for (items.clear(); next != fragments.end() && next->list == list; ++next) {
                if (!next->encoded.empty()) {
                    decode(*next, items);
                }
            }
            if (list < low || list >= end) {
                continue;
            }
            const std::string_view text = text_in(list).substr(1);
            if (!visit(text, items, items.empty() ? lists_.items(std::string(list)) : nullptr)) {
                return;
            }
            backward ? end.assign(list, 0, list.size() - 1) : low.assign(list).append(1, '\xff');
        }
        backward ? end = std::min<std::string_view>(end, block->after)
                 : position = std::max(low, concat(block->bound, std::string(1, '\0')));
    }
}

std::optional<ItemSet> FieldReader::few_items_in(FieldId field, std::span<const ValueRange> ranges) {
    constexpr size_t kItemsPerBlockRead = 16384;
    const std::string list = list_key(ListKind::FieldOrder, field);
    const size_t most_blocks =
        std::clamp<size_t>(cache_.highest_item / kItemsPerBlockRead, 1, 8) + ranges.size();
    // Nothing is decoded before it is known that all will be.
    std::vector<BlockReader::Block> blocks;
    for (const auto [low, high] : ranges) {
        pg::check_for_interrupts();
        const std::string first = position_of(list, {low, 0});
        const std::string last = position_of(list, {high, kLastEntry.minor});
        if (blocks.empty() || blocks.back()->bound < first) {
            blocks.push_back(lists_.blocks().block_at(first));
        }
        if (blocks.back()->bound < last &&
            (blocks.size() >= most_blocks ||
             lists_.blocks().has_more_than(most_blocks - blocks.size() + 1, list, first, last))) {
            return std::nullopt;
        }
        while (blocks.back()->bound < last) {
            blocks.push_back(lists_.blocks().next(*blocks.back()));
        }
    }
    std::vector<Entry> entries;
    for (const BlockReader::Block& block : blocks) {
        BlockReader::visit_fragments(*block, list,
                                     [&](const Fragment& fragment) { decode(fragment, entries); });
    }
    const std::vector<Entry> changes = cache_.recent.changes_to(list);
    UnionBuilder items;
    std::vector<Entry> in_range;
    for (const ValueRange range : ranges) {
        const auto part_of = [&](const std::vector<Entry>& all) {
            return std::span(std::ranges::lower_bound(all, range.low, {}, &Entry::major),
                             std::ranges::upper_bound(all, range.high, {}, &Entry::major));
        };
        in_range.assign(part_of(entries).begin(), part_of(entries).end());
        apply_changes(Shape::Pairs, in_range, part_of(changes));
        for (const Entry entry : in_range) {
            items.add(static_cast<ItemNumber>(entry.minor));
        }
    }
    return std::move(items).finish();
}

ItemTest FieldReader::test_for(FieldId field, std::vector<ValueRange> ranges) {
    return std::make_shared<ColumnTester>(*this, field, std::move(ranges));
}

FieldReader::ColumnSlot& FieldReader::slot_for(FieldId field, ChunkIndex chunk) {
    if (field >= slots_.size() || chunk >= std::ssize(slots_[field])) [[unlikely]] {
        slots_.resize(std::max<size_t>(slots_.size(), field + 1));
        slots_[field].resize(std::max(chunk, chunk_of(cache_.highest_item)) + 1);
    }
    ColumnSlot*& slot = slots_[field][chunk];
    if (slot == nullptr) [[unlikely]] {
        slot =
            &cache_.decoded.columns.find_or_add(list_key(ListKind::FieldColumn, column_number(field, chunk)));
    }
    return *slot;
}

void FieldReader::load(FieldId field, ChunkIndex chunk, const Column::Pages& pages) {
    const std::string list = list_key(ListKind::FieldColumn, column_number(field, chunk));
    cache_.decoded.columns.change(slot_for(field, chunk), [&](Column& column) {
        column.add_pages(pages);
        std::vector<Entry> entries;
        for (int first = 0, end = 0; first < Column::kPages; first = end + 1) {
            Column::Pages run;
            for (end = first; end < Column::kPages && pages[end]; ++end) {
                run.set(end);
            }
            if (end == first) {
                continue;
            }
            pg::check_for_interrupts();
            const int64_t start = first_item_of(chunk);
            lists_.blocks().for_each_fragment(
                list, position_of(list, {start + int64_t{first} * Column::kPageItems, kFirstEntry.minor}),
                position_of(list, {start + int64_t{end} * Column::kPageItems - 1, kLastEntry.minor}),
                [&](const Fragment& fragment) {
                    entries.clear();
                    decode(fragment, entries);
                    column.flip(entries, run);
                });
        }
        column.flip(cache_.recent.changes_to(list), pages);
    });
}

std::optional<int64_t> FieldReader::value_of(FieldId field, ItemNumber item) {
    const Column& column = slot_for(field, chunk_of(item)).value;
    if (!column.pages()[Column::page_of(item)]) [[unlikely]] {
        load(field, chunk_of(item), Column::Pages().set(Column::page_of(item)));
    }
    return column.value_of(item);
}

const Column& FieldReader::column(FieldId field, ChunkIndex chunk, ChunkView items) {
    const Column& column = slot_for(field, chunk).value;
    if (!column.pages().all()) {
        if (const Column::Pages missing = Column::pages_of(items) & ~column.pages(); missing.any()) {
            load(field, chunk, missing);
        }
    }
    return column;
}

}  // namespace tagging
