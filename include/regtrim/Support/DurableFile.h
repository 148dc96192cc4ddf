// Writes the user's files so that a crash leaves the old text or the new.
#pragma once

#include "llvm/Support/Error.h"

#include <string>

namespace regtrim {

/// Writes all of \p Text, and waits until it is on the disk.
std::error_code writeAndSync(int File, llvm::StringRef Text);

/// Waits until the name \p Path is on the disk, where the file system can.
void syncName(llvm::StringRef Path);

/// Writes the new file \p Staged, to take the place of \p Target. It gets that
/// file's mode and, as far as the user may set them, its owner and attributes.
llvm::Error stageFile(const std::string &Staged, const std::string &Target,
                      llvm::StringRef Text);

/// Removes \p Staged if it fails.
llvm::Error moveIntoPlace(const std::string &Staged, const std::string &Target);

/// Writes a file that the user named. A regular file is replaced in one step,
/// which survives a power cut. A link, a FIFO, a device and regtrim's own
/// standard streams are written through, and stay what they are.
llvm::Error saveFile(llvm::StringRef Path, llvm::StringRef Text);

} // namespace regtrim
