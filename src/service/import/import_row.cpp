#include "service/import/import_row.h"

#include "service/write/tag_writes.h"

namespace tagging {
namespace {

// Which of a packed row's optional values follow.
enum RowPart : uint8_t {
    kHasCreatedAt = 1,
    kHasScope = 2,
    kHasActor = 4,
    kHasConfidence = 8,
    kHasRestricted = 16,
    kIsRestricted = 32,
    kHasFields = 64
};

// A packed row stays on this machine, so its numbers need no byte order.
template <typename Number>
void put_native(ByteWriter& out, Number number) {
    out.append({reinterpret_cast<const char*>(&number), sizeof number});
}

template <typename Number>
Number read_native(ByteReader& reader) {
    Number number{};
    std::memcpy(&number, reader.bytes(sizeof number).data(), sizeof number);
    return number;
}

void fail_on_damaged_row() {
    throw Error(sqlstate::kInternal, "an import's temporary data is damaged");
}

}  // namespace

std::array<char, 16> Arrival::key() const {
    std::array<char, 16> key{};
    ByteWriter out(key);
    put_big_endian(out, static_cast<uint64_t>(time) ^ uint64_t{1} << 63);
    put_big_endian(out, static_cast<uint64_t>(row));
    return key;
}

Tagging ImportRow::tagging(Writer& writer) const {
    Tagging tagging = tagging_of(writer, source, actor, confidence, added_at);
    if (state != GivenState::Unstated) {
        tagging.standing = state == GivenState::Suggested  ? Standing::Suggested
                           : state == GivenState::Rejected ? Standing::Rejected
                                                           : Standing::Active;
    }
    return tagging;
}

Arrival ImportItem::arrival() const {
    Arrival first;
    for (const ImportRow& row : rows) {
        first = std::min(first, {row.item_created_at.value_or(row.added_at), row.number});
    }
    return first;
}

void pack_row(std::string& out, const ImportRow& row) {
    constexpr size_t kMaxBytesBesideTexts = 80;
    const Placement& placement = row.placement;
    const size_t texts = row.spelling.size() + row.fields.size() + placement.scope.value_or("").size() +
                         row.actor.value_or("").size();
    append_at_most(out, kMaxBytesBesideTexts + texts, [&](ByteWriter& packed) {
        packed.push_back(static_cast<char>(
            (row.item_created_at ? kHasCreatedAt : 0) | (placement.scope ? kHasScope : 0) |
            (row.actor ? kHasActor : 0) | (row.confidence ? kHasConfidence : 0) |
            (placement.restricted ? kHasRestricted : 0) | (row.fields.empty() ? 0 : kHasFields) |
            (placement.restricted == true ? kIsRestricted : 0)));
        put_native(packed, row.source);
        put_native(packed, row.state);
        put_native(packed, row.added_at);
        put_varint(packed, row.number);
        put_varint(packed, row.spelling_number);
        put_text(packed, row.spelling);
        if (row.item_created_at) {
            put_native(packed, *row.item_created_at);
        }
        if (placement.scope) {
            put_text(packed, *placement.scope);
        }
        if (row.actor) {
            put_text(packed, *row.actor);
        }
        if (row.confidence) {
            put_native(packed, *row.confidence);
        }
        if (!row.fields.empty()) {
            put_text(packed, row.fields);
        }
    });
}

[[gnu::flatten]] void unpack_rows(std::string_view packed, std::vector<ImportRow>& rows) {
    for (ByteReader reader(packed, fail_on_damaged_row); !reader.done();) {
        ImportRow& row = rows.emplace_back();
        const uint8_t parts = reader.byte();
        row.source = read_native<Source>(reader);
        row.state = read_native<GivenState>(reader);
        row.added_at = read_native<Microseconds>(reader);
        row.number = static_cast<int64_t>(reader.varint());
        row.spelling_number = static_cast<uint32_t>(reader.varint());
        row.spelling = reader.text();
        if ((parts & kHasCreatedAt) != 0) {
            row.item_created_at = read_native<Microseconds>(reader);
        }
        if ((parts & kHasScope) != 0) {
            row.placement.scope = reader.text();
        }
        if ((parts & kHasActor) != 0) {
            row.actor = reader.text();
        }
        if ((parts & kHasConfidence) != 0) {
            row.confidence = read_native<double>(reader);
        }
        if ((parts & kHasFields) != 0) {
            row.fields = reader.text();
        }
        if ((parts & kHasRestricted) != 0) {
            row.placement.restricted = (parts & kIsRestricted) != 0;
        }
    }
}

void pack_item(std::string& out, std::string_view key, std::span<const ImportRow> rows) {
    out.clear();
    put_text(out, key);
    for (const ImportRow& row : rows) {
        pack_row(out, row);
    }
}

void unpack_item(std::string_view packed, ImportItem& item) {
    ByteReader reader(packed, fail_on_damaged_row);
    item.key = reader.text();
    item.rows.clear();
    unpack_rows(reader.rest(), item.rows);
}

}  // namespace tagging
