// Read-only foreign tables whose rows we make ourselves.
//
// A table is divided into parts by the text in one column. Whatever a scan is told of the query's conditions
// only lets it skip work: each row is still tested.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <memory>

#include "pg/convert.h"

namespace tagging::pg {

// What a column means, as a number that several tables can share.
using ColumnRole = int;
inline constexpr int kMaxColumnRoles = 32;

// Some roles, a bit for each.
using ColumnRoles = uint32_t;

constexpr ColumnRoles bits_for(auto... roles) {
    return ((ColumnRoles{1} << roles) | ...);
}

// How a scan uses a condition on a column.
enum class Lookup : uint8_t {
    None,
    Part,    // a text that names the part
    Key,     // a text that leads straight to one record
    List,    // a text that leads to a list of records
    Shared,  // the same, and a join on the part and the key lets other scans use it too
    Test,    // a text that is only tested
    Number,  // a range of integers that leads to records
    Time,    // a range of times, through which a scan can walk in order
};

struct ScanRequest;

struct ForeignColumn {
    ColumnRole role;
    const char* name;
    Oid type = TEXTOID;
    Lookup lookup = Lookup::None;
    // For EXPLAIN, if only some requests lead to records through this column.
    bool (*finds_records)(const ScanRequest& request) = nullptr;
};

// The values that a column may have.
struct Wanted {
    using Texts = std::vector<std::string>;  // sorted

    std::optional<Texts> texts;
    int64_t low = std::numeric_limits<int64_t>::min();
    int64_t high = std::numeric_limits<int64_t>::max();
    bool has_range = false;
    bool only_null = false;
    bool not_null = false;

    [[nodiscard]] bool allows(std::optional<std::string_view> text) const {
        return text ? !only_null && (!texts || std::binary_search(texts->begin(), texts->end(), *text))
                    : !not_null;
    }
    [[nodiscard]] bool is_in_range(int64_t number) const { return low <= number && number <= high; }
};

// The order is that of the Time column.
struct Walk {
    bool by_time = false;
    bool backward = false;
    bool nulls_first = false;
};

struct ScanRequest {
    std::array<Wanted, kMaxColumnRoles> wanted;
    // A record matters only if some row of it, in some table, has one of each of these in its Shared column.
    std::vector<Wanted::Texts> shared;
    Walk walk;
    // An ordered scan has all its parts open, and they share the memory that one would have.
    size_t parts_at_once = 1;
};

// The columns that a query needs, of some rows.
class RowBatch {
  public:
    explicit RowBatch(std::vector<ColumnRole> roles);

    [[nodiscard]] bool needs_any(ColumnRoles roles) const { return (needed_ & roles) != 0; }
    [[nodiscard]] size_t size() const { return size_; }
    [[nodiscard]] const NullableDatum* row(size_t number) const {
        return cells_.data() + number * roles_.size();
    }

    // `value_of` is given each role that is needed, and returns the result of cell(). The roles in
    // `unchanged` have the values of the row before, if there is one.
    void add(ColumnRoles unchanged, auto value_of) {
        for (const ColumnRole role : roles_) {
            cells_.push_back(size_ > 0 && (unchanged & bits_for(role)) != 0
                                 ? cells_[cells_.size() - roles_.size()]
                                 : value_of(role));
        }
        ++size_;
    }

    template <typename Value>
    NullableDatum cell(const Value& value) {
        if constexpr (kIsOptional<Value>) {
            return value ? cell(*value) : to_datum(std::nullopt);
        } else if constexpr (std::convertible_to<Value, std::string_view>) {
            const std::string_view text = value;
            char* varlena = allocate(INTALIGN(VARHDRSZ + text.size()));
            SET_VARSIZE(varlena, VARHDRSZ + text.size());
            text.copy(VARDATA(varlena), text.size());
            return {PointerGetDatum(varlena), false};
        } else {
            return to_datum(value);
        }
    }

    [[nodiscard]] bool is_full() const { return size_ >= kMostRows || pages_.size() > kMostPages; }
    void clear();

  private:
    static constexpr size_t kMostRows = 1024;
    static constexpr size_t kMostPages = 8;

    char* allocate(size_t bytes) {
        if (bytes > free_.size()) {
            add_page(bytes);
        }
        return std::exchange(free_, free_.subspan(bytes)).data();
    }
    void add_page(size_t bytes);

    std::vector<ColumnRole> roles_;
    ColumnRoles needed_ = 0;
    std::vector<NullableDatum> cells_;
    size_t size_ = 0;
    std::vector<std::vector<char>> pages_;
    std::span<char> free_;
};

// The processes of a parallel scan all go through the same pieces of work, and each piece is claimed by one.
class WorkClaims {
  public:
    explicit WorkClaims(std::atomic<uint64_t>* next_free = nullptr) : next_free_(next_free) {}

    bool claim_next_piece() {
        if (next_free_ != nullptr && claimed_ < ++piece_) {
            claimed_ = next_free_->fetch_add(1) + 1;
        }
        return claimed_ == piece_;
    }

  private:
    std::atomic<uint64_t>* next_free_;
    uint64_t piece_ = 0;
    uint64_t claimed_ = 0;
};

// All its calls have the same snapshot, and it holds nothing of the server's between them.
class PartScan {
  public:
    virtual ~PartScan() = default;

    virtual void rewind() = 0;

    // Adds the next rows, which may be none. Returns false if there are no more after them.
    virtual bool fill(const ScanRequest& request, WorkClaims& claims, RowBatch& rows) = 0;
};

// For the conditions whose values the planner knows.
struct TableEstimate {
    double parts = 0;
    double all_records = 0;
    double records = 0;  // that the lists lead to
    double times = 0;    // entries that a walk through the range of time passes
    double rows = 0;
    std::array<double, kMaxColumnRoles> distinct = {};  // 0 if not known
};

struct ForeignTable {
    std::string_view name;
    std::span<const ForeignColumn> columns;

    std::vector<std::string> (*parts)(const ScanRequest& request);
    TableEstimate (*estimate)(const ScanRequest& request);
    std::unique_ptr<PartScan> (*open)(const std::string& part);
};

// The body of the handler of the one wrapper, which serves these tables.
Datum foreign_data_wrapper(std::span<const ForeignTable> tables);

}  // namespace tagging::pg
