// What this module needs to read and write its structs as JSON.
#pragma once

#include <nlohmann/json.hpp>

namespace regtrim {

/// Names and messages need not be UTF-8.
inline std::string toLine(const nlohmann::json &Value) {
  return Value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

} // namespace regtrim

/// The JSON keys are the members' names.
#define REGTRIM_JSON_FIELDS NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE
