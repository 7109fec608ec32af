#include "service/read/field_values.h"

#include <map>

namespace tagging {
namespace {

std::map<std::string, std::vector<ItemNumber>> texts_in_rows(Reader& reader, const ItemSet& items,
                                                             FieldId field) {
    std::map<std::string, std::vector<ItemNumber>> by_text;
    reader.index.ascend(items, 0, [&](ItemNumber number) {
        pg::check_for_interrupts();
        const Item item = reader.items.item(number);
        if (const auto type = field == kItemTypeField ? item_type_of(item.key) : std::nullopt) {
            by_text[std::string(*type)].push_back(number);
        } else if (const std::optional<FieldValue> value = value_in(item.packed_values, field)) {
            by_text[value->text].push_back(number);
        }
        return true;
    });
    return by_text;
}

void count_numbers(Reader& reader, const ItemSet& items, FieldId field, const auto& offer) {
    // Most fields that are counted hold small numbers, for which an array is several times quicker.
    constexpr uint64_t kMaxInArray = 1 << 16;
    std::vector<int32_t> small;
    std::unordered_map<int64_t, int32_t> others;
    for (ChunkIndex chunk = 0; items && chunk <= chunk_of(reader.index.highest_item()); ++chunk) {
        pg::check_for_interrupts();
        const ChunkView view = items->view(chunk);
        reader.index.fields()
            .column(field, chunk, view)
            .for_each(chunk, view, false, {}, [&](ItemNumber, int64_t value) {
                const auto place = static_cast<uint64_t>(value);
                if (place >= small.size() && place < kMaxInArray) {
                    small.resize(std::bit_ceil(place + 1));
                }
                ++(place < kMaxInArray ? small[place] : others[value]);
            });
    }
    for (int64_t value = 0; value < std::ssize(small); ++value) {
        offer(value, {}, small[value]);
    }
    for (const auto& [value, count] : others) {
        offer(value, {}, count);
    }
}

}  // namespace

// Walks the field's lists, until that has cost as much as reading the rows of all the items would.
void walk_texts_of(Reader& reader, const ItemSet& items, FieldId field, TextRange range, bool backward,
                   const FieldReader::VisitText& visit) {
    // Work is counted in entries of lists.
    constexpr int64_t kWorkBeforeCounting = 1024;
    constexpr int64_t kWorkPerList = 4;
    constexpr int64_t kWorkPerChunk = 32;
    constexpr int64_t kWorkPerRow = 128;
    if (!items) {
        return;
    }
    const int64_t chunks = chunk_of(reader.index.highest_item()) + 1;
    int64_t work = 0;
    std::optional<int64_t> budget;
    bool gave_up = false;
    std::vector<ItemNumber> kept;
    reader.index.fields().walk_texts(
        field, range, backward,
        [&](std::string_view text, std::span<const ItemNumber> few, const ItemSet& many) {
            work += kWorkPerList + (many ? chunks * kWorkPerChunk : std::ssize(few));
            if (!budget && work > kWorkBeforeCounting) {
                budget = reader.index.count(items) * kWorkPerRow;
            }
            if (budget && work > *budget) {
                gave_up = true;
                backward ? range.end = TextRange::next_after(text) : range.low = text;
                return false;
            }
            kept.clear();
            std::ranges::copy_if(few, std::back_inserter(kept),
                                 [&](ItemNumber item) { return items->contains(item); });
            return (kept.empty() && !many) ||
                   visit(text, kept, many ? intersection_of({many, items}) : nullptr);
        });
    if (!gave_up) {
        return;
    }
    const auto by_text = texts_in_rows(reader, items, field);
    const auto first = by_text.lower_bound(range.low);
    const auto end = by_text.lower_bound(range.end);
    const auto visit_entry = [&](const auto& entry) { return visit(entry.first, entry.second, nullptr); };
    std::ignore = backward
                      ? std::all_of(std::reverse_iterator(end), std::reverse_iterator(first), visit_entry)
                      : std::all_of(first, end, visit_entry);
}

std::vector<CountedValue> top_values(Reader& reader, const ItemSet& items, const Field& field, size_t limit) {
    const auto comes_first = [](const CountedValue& left, const CountedValue& right) {
        return left.items != right.items ? left.items > right.items : left.value < right.value;
    };
    // A heap, whose front is the last in order.
    std::vector<CountedValue> top;
    const auto offer = [&](int64_t number, std::string_view text, int64_t count) {
        if (count == 0 || (top.size() == limit && count < top.front().items)) {
            return;
        }
        top.push_back({{number, std::string(text)}, count});
        std::ranges::push_heap(top, comes_first);
        if (top.size() > limit) {
            std::ranges::pop_heap(top, comes_first);
            top.pop_back();
        }
    };
    if (limit > 0 && is_numeric(field.type)) {
        count_numbers(reader, items, field.id, offer);
    } else if (limit > 0) {
        walk_texts_of(reader, items, field.id, {}, false,
                      [&](std::string_view text, std::span<const ItemNumber> few, const ItemSet& many) {
                          offer(0, text, std::ssize(few) + reader.index.count(many));
                          return true;
                      });
    }
    std::ranges::sort_heap(top, comes_first);
    return top;
}

}  // namespace tagging
