// Copies device memory to the host, page by page.
#pragma once

#include "regtrim/Recording/Manifest.h"

#include <functional>
#include <string_view>

namespace regtrim {

/// Waits for all work in the current context. Throws if that takes so long that
/// the work may be waiting for something that the program has yet to do.
void waitForContext();

/// Reads the pages that \p Buffers touch, a few at a time, and has \p Name turn
/// each into its id on another thread.
PageTable readPages(const std::vector<DeviceBuffer> &Buffers,
                    const std::function<std::string(std::string_view)> &Name);

} // namespace regtrim
