#include "pg/select.h"

extern "C" {
#include <access/relation.h>
#include <catalog/pg_type.h>
#include <executor/spi.h>
#include <parser/parse_coerce.h>
#include <tcop/dest.h>
#include <utils/builtins.h>
#include <utils/guc.h>
#include <utils/lsyscache.h>
#include <utils/rel.h>
}

namespace tagging::pg {
namespace {

struct Receiver {
    DestReceiver callbacks;
    const std::function<void(std::span<const NullableDatum>)>* visit;
    std::vector<NullableDatum>* row;
    Scratch* scratch;
};

bool receive_row(TupleTableSlot* slot, DestReceiver* self) {
    const Receiver& receiver = *reinterpret_cast<Receiver*>(self);
    slot_getallattrs(slot);
    enter([&] {
        receiver.row->resize(slot->tts_nvalid);
        for (int column = 0; column < slot->tts_nvalid; ++column) {
            (*receiver.row)[column] = {slot->tts_values[column], slot->tts_isnull[column]};
        }
        receiver.scratch->run([&] { (*receiver.visit)(*receiver.row); });
    });
    return true;
}

Relation open_to_describe(Oid relation) {
    Relation open = call([&] { return try_relation_open(relation, AccessShareLock); });
    if (open == nullptr) {
        throw Error(sqlstate::kMissingTable, concat("relation with OID ", relation, " does not exist"));
    }
    return open;
}

}  // namespace

std::vector<Column> columns_of(Oid relation) {
    Relation open = open_to_describe(relation);
    std::vector<Column> columns;
    for (int number = 0; number < RelationGetDescr(open)->natts; ++number) {
        if (const FormData_pg_attribute* column = TupleDescAttr(RelationGetDescr(open), number);
            !column->attisdropped) {
            columns.push_back({NameStr(column->attname), column->atttypid});
        }
    }
    call([&] { relation_close(open, NoLock); });
    return columns;
}

std::string qualified_name_of(Oid relation) {
    Relation open = open_to_describe(relation);
    return call([&] {
        const char* name = quote_qualified_identifier(get_namespace_name(RelationGetNamespace(open)),
                                                      get_rel_name(relation));
        relation_close(open, NoLock);
        return name;
    });
}

std::string quoted_identifier(const std::string& name) {
    return call([&] { return quote_identifier(name.c_str()); });
}

std::string name_of_type(Oid type) {
    return call([&] { return format_type_be(type); });
}

bool is_text_type(Oid type) {
    return call([&] { return TypeCategory(type) == TYPCATEGORY_STRING; });
}

bool is_number_type(Oid type) {
    return call([&] { return TypeCategory(type) == TYPCATEGORY_NUMERIC; });
}

bool is_collection_type(Oid type) {
    return call([&] {
        const Oid base = getBaseType(type);
        return type_is_array(base) || base == JSONOID || base == JSONBOID ||
               std::string_view(format_type_be_qualified(base)) == "tagging.tagset";
    });
}

void select_rows(const std::string& query, const std::function<void(std::span<const NullableDatum>)>& visit) {
    std::vector<NullableDatum> row;
    Scratch scratch;
    Receiver receiver{{receive_row, [](DestReceiver*, int, TupleDesc) {}, [](DestReceiver*) {},
                       [](DestReceiver*) {}, DestTuplestore},
                      &visit,
                      &row,
                      &scratch};
    call([&] {
        // A large table's scan would otherwise start where the last one stopped.
        const int settings = NewGUCNestLevel();
        set_config_option("synchronize_seqscans", "off", PGC_USERSET, PGC_S_SESSION, GUC_ACTION_SAVE, true, 0,
                          false);
        SPIExecuteOptions options{};
        options.read_only = true;
        options.dest = &receiver.callbacks;
        SPI_connect();
        if (const int result = SPI_execute_extended(query.c_str(), &options); result < 0) {
            elog(ERROR, "could not run a query: %s", SPI_result_code_string(result));
        }
        SPI_finish();
        AtEOXact_GUC(true, settings);
    });
    scratch.close();
}

}  // namespace tagging::pg
