// Finding the extension's own objects in the catalog, once for each connection and not for each call.
#pragma once

#include <array>
#include <span>

#include "pg/bridge.h"

extern "C" {
#include <access/transam.h>
#include <storage/itemptr.h>
#include <storage/lockdefs.h>
#include <utils/relcache.h>
}

namespace tagging::pg {

inline constexpr std::string_view kLibraryVersion = "0.2.0";
inline constexpr const char* kInternalSchema = "tagging_internal";

// Goes up whenever a relation or a function changes. What was found at a lower count must be found again.
uint64_t count_catalog_changes();

// Throws 55000, with a hint, unless the database has this library's version of the extension.
void require_matching_version();

// InvalidOid if the extension has no such table, index or sequence in this database.
Oid internal_relation(const char* name);

// Found without the right to use its schema. Throws 55000 if it is missing.
Oid internal_function(const std::string& name, std::span<const Oid> arguments = {});

// A table or an index of ours, by name.
class NamedRelation {
  public:
    // NOLINTNEXTLINE(google-explicit-constructor): tables are declared with lists of plain names
    constexpr NamedRelation(const char* name = nullptr) : name_(name) {}

    [[nodiscard]] const char* name() const { return name_; }
    [[nodiscard]] Relation open(LOCKMODE lock) const;

  private:
    const char* name_;
    mutable Oid oid_ = InvalidOid;
    mutable uint64_t found_at_ = 0;
};

inline constexpr int kMaxTableColumns = 16;

// Where the columns that the code knows are in the table, in the order in which the code lists them.
struct ColumnMap {
    int count = 0;
    std::array<int16_t, kMaxTableColumns> attributes = {};  // from 0
    std::array<int16_t, kMaxTableColumns> needed = {};  // attributes to unpack for the columns up to this one
    uint32_t varlenas = 0;                              // a bit for each column
    bool covers_table = false;
    uint64_t found_at = 0;
};

struct TableName {
    NamedRelation table;
    std::string_view columns;  // with a space between them
    std::array<NamedRelation, 3> indexes;
    mutable ColumnMap map = {};
    mutable ItemPointerData last_update = {};
    mutable TransactionId last_updater = InvalidTransactionId;

    // Throws 55000 if the open table lacks one of the columns.
    const ColumnMap& columns_in(Relation relation) const;

    [[noreturn]] void fail_on_alteration() const;
};

}  // namespace tagging::pg
