// Telling the planner how many rows a call of a function will return.
#pragma once

#include "pg/convert.h"

namespace tagging::pg {

// An argument whose value the planner does not know is null.
class PlannedCall {
  public:
    PlannedCall(FunctionCallInfo arguments, uint64_t known) : arguments_(arguments), known_(known) {}

    [[nodiscard]] bool is_known(int number) const { return (known_ >> number & 1) != 0; }
    NullableDatum& argument(int number) { return arguments_->args[number]; }
    FunctionCallInfo arguments() { return arguments_; }

  private:
    FunctionCallInfo arguments_;
    uint64_t known_;
};

// The body of a support function.
Datum estimate_rows(FunctionCallInfo fcinfo, double (*estimate)(PlannedCall& call));

}  // namespace tagging::pg
