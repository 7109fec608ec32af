// A message to the client, with no statement or context attached.
#pragma once

#include "pg/bridge.h"

namespace tagging::pg {

inline void notice(const std::string& message) {
    call([&] {
        ereport(NOTICE, errmsg_internal("%s", message.c_str()), errhidestmt(true), errhidecontext(true));
    });
}

}  // namespace tagging::pg
