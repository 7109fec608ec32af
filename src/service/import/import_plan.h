// What an import has for one tenant: items in the order of their arrival, and the spellings of their tags.
#pragma once

#include "core/base/interner.h"
#include "service/import/import_source.h"

namespace tagging {

class ImportPlan {
  public:
    // What the rows with one spelling say about a tag that it creates.
    struct Use {
        Arrival first;
        std::optional<std::string> first_actor;
        Arrival first_hiding;
        TagState state = TagState::Visible;  // as that row has it
        int64_t rows = 0;                    // none if a name is bad
    };

    explicit ImportPlan(std::string tenant) : tenant_(std::move(tenant)) {}

    // Rejects the rows with a name that no tag could have, and takes the others.
    void add(ImportItem& item, ImportReport& report);

    [[nodiscard]] const std::string& tenant() const { return tenant_; }
    [[nodiscard]] int64_t rows() const { return rows_; }
    [[nodiscard]] bool names_a_scope() const { return names_a_scope_; }
    [[nodiscard]] Right right_needed() const { return hides_a_tag_ ? Right::Curate : Right::Write; }

    // Both are by ImportRow::spelling_number.
    [[nodiscard]] const Interner& spellings() const { return spellings_; }
    [[nodiscard]] const std::vector<Use>& uses() const { return uses_; }

    // Its values are what pack_item makes.
    pg::Sorter& items() { return items_; }
    void for_each_item(const std::function<void(ImportItem&)>& visit);

    void close() { items_.close(); }

  private:
    void note(ImportRow& row);

    std::string tenant_;
    pg::Sorter items_ = make_import_sorter();
    std::string packed_;
    Interner spellings_;
    std::vector<Use> uses_;
    int64_t rows_ = 0;
    bool names_a_scope_ = false;
    bool hides_a_tag_ = false;
};

}  // namespace tagging
