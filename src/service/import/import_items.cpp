#include "service/import/import_items.h"

#include "service/import/import_tags.h"
#include "service/tracking/name_changes.h"
#include "storage/tables/item_loader.h"

namespace tagging {
namespace {

// Others wait to create items in the tenant while this many are inserted.
constexpr size_t kItemsPerTurn = 256;
constexpr size_t kBytesPerTurn = 256 * 1024;

class ItemImporter {
  public:
    ItemImporter(Writer& writer, ImportPlan& plan, ImportOptions options, ImportReport& report)
        : writer_(writer), items_(plan.items()), options_(options), report_(report), tags_(writer, plan) {}

    void run() {
        tags_.create_drafts();
        tags_.report_folded(report_);
        ItemLoader loader(writer_.store(), writer_.tenant().id, writer_.tenant().is_new,
                          make_import_sorter());
        for (items_.rewind(); !items_.done() && !report_.will_fail();) {
            for (const std::string& packed : insert_new(loader)) {
                unpack_item(packed, item_);
                edit_item(writer_, item_.key, {}, IfMissing::Create, [&](ItemEdit& edit) {
                    if (edit.is_new()) {
                        edit.set_created_at(item_.arrival().time);
                    }
                    apply_rows(edit);
                });
            }
            report_.note_written(std::exchange(changed_, 0), std::exchange(unchanged_, 0));
        }
        loader.finish();
    }

  private:
    // Takes the next items, and returns those that exist already.
    std::vector<std::string> insert_new(ItemLoader& loader) {
        std::vector<std::string> existing;
        loader.insert_batch([&] {
            for (size_t count = 0, bytes = 0;
                 !items_.done() && count < kItemsPerTurn && bytes < kBytesPerTurn;
                 items_.advance(), ++count) {
                const std::string_view packed = items_.current().value;
                bytes += packed.size();
                unpack_item(packed, item_);
                if (loader.is_taken(item_.key)) {
                    existing.emplace_back(packed);
                    continue;
                }
                ItemEdit edit(writer_, blank_item(writer_.tenant().id, item_.key), {});
                const Microseconds created_at = item_.arrival().time;
                edit.set_created_at(created_at, loader.is_in_sequence(created_at));
                apply_rows(edit);
                if (std::optional<Item> row = edit.take_new_row(loader.next_number())) {
                    loader.add(std::move(*row));
                }
            }
        });
        return existing;
    }

    void apply_rows(ItemEdit& edit) {
        bool exists = !edit.is_new();
        keep_rows(
            item_,
            [&](const ImportRow& row) {
                const bool changed = apply_and_compare(row, edit);
                ++(!std::exchange(exists, true) || changed ? changed_ : unchanged_);
            },
            [&](const ImportRow& row, const Error& error) { refuse(row, error); });
    }

    // A row can add or displace a tagging, or change the standing and confidence of some.
    bool apply_and_compare(const ImportRow& row, ItemEdit& edit) {
        const auto verdict_of = [](const Tagging& one) {
            return std::tuple(one.tag, one.standing, one.confidence);
        };
        verdicts_.resize(edit.taggings().size());
        std::ranges::transform(edit.taggings(), verdicts_.begin(), verdict_of);
        const size_t field_changes = edit.field_changes();
        tags_.apply(row, edit);
        return edit.field_changes() != field_changes ||
               !std::ranges::equal(edit.taggings(), verdicts_, {}, verdict_of);
    }

    void refuse(const ImportRow& row, const Error& error) {
        const RowLabel label = label_of(writer_.tenant().name, item_.key, row);
        if (options_.skip_errors) {
            throw Error(sqlstate::kSerializationFailure,
                        "could not serialize access due to concurrent update",
                        concat("Another write got in after the import had checked ",
                               error_about(label, error).message, "."),
                        "Run the import again, and it will skip the row.");
        }
        is_past_limit(error) ? report_.fail_later(label, error) : report_.reject(label, error);
    }

    Writer& writer_;
    pg::Sorter& items_;
    ImportOptions options_;
    ImportReport& report_;
    ImportTags tags_;
    ImportItem item_;
    std::vector<std::tuple<TagId, Standing, std::optional<double>>> verdicts_;
    int64_t changed_ = 0;  // rows, since the last report
    int64_t unchanged_ = 0;
};

}  // namespace

void write_plan(ImportPlan& plan, ImportOptions options, ImportReport& report) {
    write_tenant(plan.tenant(), plan.right_needed(), Hold::Curate, IfMissing::Create, [&](Writer& writer) {
        if (!options.events) {
            writer.emit_no_events();
        }
        if (plan.names_a_scope()) {
            note_use_of_scopes(writer.store(), writer.tenant());
        }
        ItemImporter(writer, plan, options, report).run();
        follow_name_changes(writer);
    });
}

}  // namespace tagging
