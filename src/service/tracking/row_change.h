// A row whose item must be written, in the form in which it passes through sorts.
#pragma once

#include "service/tracking/carried_item.h"

namespace tagging {

// It does not hold the row's values. They are read when the item is written, so that it does not matter in
// which order the triggers of nested statements have fired.
struct RowChange {
    enum class Kind : uint8_t {
        Updated,
        Inserted,
        Loaded,    // by a scan that has checked that no other row has the key
        Unplaced,  // whichever row has the key now, if any
    };

    Kind kind = Kind::Unplaced;
    RowPlace place = {};
    ColumnSet columns = kAllColumns;
    std::string_view item = {};
    std::string_view carried = {};  // a packed CarriedItem, or empty
    std::string_view names = {};    // varints: the numbers of the carried item's names, then of the column's

    void pack(std::string& out) const {
        out.assign(1, static_cast<char>(kind));
        out.append(reinterpret_cast<const char*>(&place), sizeof place);
        put_varint(out, ~columns);
        put_text(out, item);
        put_text(out, carried);
        out += names;
    }

    static RowChange unpack(std::string_view packed) {
        ByteReader reader(packed, fail_on_damaged_change);
        RowChange change{static_cast<Kind>(reader.byte())};
        std::memcpy(&change.place, reader.bytes(sizeof place).data(), sizeof place);
        change.columns = ~reader.varint();
        change.item = reader.text();
        change.carried = reader.text();
        change.names = reader.rest();
        return change;
    }
};

// Up to five are open at a time. Each key starts with a tenant and a NUL.
inline pg::Sorter make_tracking_sorter() {
    return pg::Sorter(pg::maintenance_bytes() / 4);
}

inline std::string key_in_tenant(std::string_view tenant, std::string_view rest) {
    return concat(tenant, std::string_view("\0", 1), rest);
}

inline bool is_at_tenant(const pg::Sorter& sorter, std::string_view tenant) {
    if (sorter.done()) {
        return false;
    }
    const std::string_view key = sorter.current().key;
    return key.starts_with(tenant) && key[tenant.size()] == '\0';
}

// `take` must advance the sorter past that tenant's records.
void for_each_tenant_in(pg::Sorter& sorter, auto take) {
    pg::Scratch scratch;
    for (sorter.rewind(); !sorter.done();) {
        const std::string tenant(sorter.current().key.substr(0, sorter.current().key.find('\0')));
        scratch.run([&] { take(tenant); });
    }
    scratch.close();
}

}  // namespace tagging
