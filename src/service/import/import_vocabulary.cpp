#include "service/import/import_vocabulary.h"

#include <algorithm>
#include <unordered_set>

#include "pg/select.h"
#include "service/import/import_columns.h"
#include "service/import/vocabulary_plan.h"
#include "service/tracking/name_changes.h"
#include "service/vocabulary/names.h"
#include "storage/tenants/sweep_waits.h"

namespace tagging {
namespace {

using RowsByTenant = std::map<std::string, std::vector<VocabularyRow>, std::less<>>;

TagFields fields_of(const VocabularyRow* row) {
    return row != nullptr ? TagFields{row->description, row->color, {}, true} : TagFields{{}, {}, {}, true};
}

VocabularyRow read_vocabulary_row(const ImportColumns& columns, int64_t number) {
    VocabularyRow row;
    row.number = number;
    row.tag = TypedName(columns.required(ImportColumn::Tag)).spelling;
    if (const auto target = columns.unless_blank(ImportColumn::SynonymOf)) {
        row.synonym_of = TypedName(*target).spelling;
    }
    row.uses = columns.value<int64_t>(ImportColumn::Uses).value_or(0);
    if (row.synonym_of.empty()) {
        Tag checked;
        set_fields(checked,
                   {columns.text(ImportColumn::Description), columns.text(ImportColumn::Color), {}, {}});
        row.description = std::move(checked.description);
        row.color = std::move(checked.color);
    }
    return row;
}

RowsByTenant read_vocabulary(Oid relation, ImportReport& report) {
    ImportColumns columns(relation, ImportKind::Vocabulary);
    report.note_ignored(columns.ignored());
    RowsByTenant rows;
    pg::select_rows(columns.query(), [&](std::span<const NullableDatum> values) {
        const int64_t number = report.note_read();
        columns.set_row(values);
        try {
            VocabularyRow row = read_vocabulary_row(columns, number);
            rows[std::string(check_tenant(columns.required(ImportColumn::Tenant)))].push_back(std::move(row));
        } catch (const Error& error) {
            report.reject({number,
                           columns.text(ImportColumn::Tenant),
                           {},
                           columns.text(ImportColumn::Tag),
                           columns.text(ImportColumn::SynonymOf)},
                          error);
        }
    });
    return rows;
}

// Whatever could refuse a row is checked before the row's first write, which could not be taken back.
class VocabularyImporter {
  public:
    VocabularyImporter(Writer& writer, std::vector<VocabularyRow>& rows, ImportReport& report)
        : writer_(writer), report_(report), plan_(writer, rows, report) {}

    void run() {
        if (!writer_.tenant().is_new) {
            adopt_existing_tags();
        }
        for (const auto& [identity, names] : plan_.names()) {
            create_tags(names);
        }
        for (PlannedName* keeper : keepers_) {
            if (const TagId tag = keeper->destination().tag; tag != 0) {
                keeper->changed |= add_synonym_row(writer_, keeper->name, false, writer_.load_tag(tag), {});
            }
        }
        for (const auto& [identity, names] : plan_.names()) {
            point_names(names);
        }
    }

  private:
    enum class Closeness : uint8_t { Name, OtherName, Slug, Identity };

    Closeness closeness_of(const TypedName& name, const Name& row) {
        if (is_spelled_as(writer_, row, name)) {
            const TagHead& root = writer_.vocabulary().root_of(row.tag);
            return is_same_spelling(root.name, name.spelling) ? Closeness::Name : Closeness::OtherName;
        }
        return slug_of(row.spelling) == name.slug ? Closeness::Slug : Closeness::Identity;
    }

    // Of the listed names that lead to one tag, the closest is that tag. The others will get their own.
    void adopt_existing_tags() {
        struct Claim {
            PlannedName* planned;
            Name row;
            Closeness closeness;
        };
        std::vector<Claim> claims;
        for (const auto& [identity, names] : plan_.names()) {
            for (PlannedName* planned : names) {
                pg::check_for_interrupts();
                if (const auto row =
                        planned->target == nullptr ? name_serving(writer_, planned->name) : std::nullopt) {
                    claims.push_back({planned, *row, closeness_of(planned->name, *row)});
                }
            }
        }
        std::ranges::stable_sort(
            claims, {}, [](const Claim& claim) { return std::pair(claim.closeness, ~claim.planned->uses); });
        std::unordered_set<TagId> adopted;
        for (const Claim& claim : claims) {
            pg::check_for_interrupts();
            PlannedName& planned = *claim.planned;
            Tag root = writer_.load_tag(writer_.vocabulary().root_of(claim.row.tag).id);
            if (planned.row == nullptr || planned.is_reported) {
                planned.tag = root.id;
            } else if (adopted.insert(root.id).second) {
                planned.tag = root.id;
                planned.changed = describe_tag(writer_, root, fields_of(planned.row), {});
            } else if (claim.closeness <= Closeness::OtherName) {
                planned.tag = root.id;
                plan_.passes(planned, [&] { fail_on_taken_name(writer_, planned.name.spelling, claim.row); });
            }
        }
    }

    // For the names of one identity.
    void create_tags(const std::vector<PlannedName*>& names) {
        if (names.empty()) {
            return;
        }
        PlannedName& keeper = *names.front();
        PlannedName& first = keeper.destination();
        const bool is_free =
            writer_.tenant().is_new || writer_.tables().tags.names_with(keeper.name.identity).empty();
        // A slug must lead to its tag, so it cannot be the spelling of another.
        const bool slug_is_taken = std::ranges::any_of(names, [&](PlannedName* other) {
            return &other->destination() != &first && is_same_spelling(other->name.spelling, first.name.slug);
        });
        if (is_free && first.name.identity == keeper.name.identity && !slug_is_taken) {
            create(first, false);
        } else if (is_free && names.size() > 1) {
            keepers_.push_back(&keeper);
        }
        for (PlannedName* planned : names) {
            if (planned->target == nullptr && planned->tag == 0) {
                create(*planned, true);
            }
        }
    }

    void create(PlannedName& planned, bool apart) {
        pg::check_for_interrupts();
        Tag tag;
        set_fields(tag, fields_of(planned.row));
        if (apart) {
            const std::string slug = spare_slug(writer_, planned.name.slug, [&](const std::string& identity) {
                return plan_.names().contains(identity);
            });
            if (!plan_.passes(planned, [&] {
                    writer_.policy().check_new_tag(planned.name);
                    writer_.policy().check_new_tag(TypedName(slug));
                    check_pin(planned.name.spelling);
                })) {
                return;
            }
            tag = create_with_slug(writer_, planned.name, slug, tag);
            report_.note_pinned(writer_.tenant().name, tag);
        } else if (writer_.create_tag(planned.name, tag) == nullptr) {
            pg::fail_on_concurrent_update();
        }
        writer_.store().advance();
        emit_about_tag(writer_, "tag_created", tag, {});
        planned.tag = tag.id;
        planned.changed = true;
    }

    // For the names of one identity. A new pin can take a name with the same slug, which then needs its own.
    void point_names(const std::vector<PlannedName*>& names) {
        for (bool again = true; std::exchange(again, false);) {
            for (PlannedName* planned : names) {
                if ((planned->target != nullptr || names.size() > 1) && point(*planned)) {
                    planned->changed = true;
                    again = names.size() > 1;
                }
            }
        }
        for (const PlannedName* planned : names) {
            report_.note_written(0, std::ssize(planned->repeats));
            if (planned->row != nullptr && !planned->is_reported) {
                report_.note_written(planned->changed ? 1 : 0, planned->changed ? 0 : 1);
            }
        }
    }

    bool point(PlannedName& planned) {
        const TagId tag = planned.destination().tag;
        const auto check = [&] {
            if (tag == 0) {
                fail_on_dropped_target(planned.name.spelling);
            }
            const std::optional<Name> holder = name_serving(writer_, planned.name);
            if (holder && writer_.vocabulary().root_of(holder->tag).id != tag) {
                if (is_spelled_as(writer_, *holder, planned.name)) {
                    fail_on_taken_name(writer_, planned.name.spelling, *holder);
                }
                check_pin(planned.name.spelling);
            }
        };
        return plan_.passes(planned, check) &&
               add_synonym(writer_, planned.name, writer_.load_tag(tag), false, {});
    }

    Writer& writer_;
    ImportReport& report_;
    VocabularyPlan plan_;
    std::vector<PlannedName*> keepers_;  // of an identity that no tag's slug has
};

}  // namespace

ImportResult import_vocabulary(Oid relation) {
    require_right_on_some_tenant(Right::Curate);
    require_writable();
    ImportReport report(true, ImportKind::Vocabulary);
    pg::Scratch scratch;
    auto by_tenant = read_vocabulary(relation, report);
    for (const auto& of_tenant : by_tenant) {
        require_right(Right::Curate, of_tenant.first);
        scratch.run([&] { wait_for_open_writes(of_tenant.first); });
    }
    // Writers wait, since a tag that one created meanwhile would take an identity from the plan.
    for (auto& of_tenant : by_tenant) {
        scratch.run([&] {
            write_tenant(of_tenant.first, Right::Curate, Hold::Sweep, IfMissing::Create, [&](Writer& writer) {
                VocabularyImporter(writer, of_tenant.second, report).run();
                follow_name_changes(writer);
            });
        });
    }
    scratch.close();
    return report.result();
}

}  // namespace tagging
