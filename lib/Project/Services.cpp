// Starts the services.
#include "regtrim/Project/Services.h"

#include "regtrim/Frontend/Parser.h"

using namespace llvm;

namespace regtrim {

Services::Services(const Options &Common, ScratchDirectory Folder)
    : Results(Common.CacheDirectory), Answers(Results),
      Scans(Results, Common.Unsaved),
      Clang(std::make_unique<Parser>(Common.ResourceDirectory,
                                     Common.PrecompiledDirectory)),
      Nvlink(Results), Status(Common.Progress), Artifacts(std::move(Folder)) {}

Services::~Services() = default;

Expected<std::unique_ptr<Services>> Services::create(const Options &Common) {
  auto Folder = ScratchDirectory::create();
  if (!Folder)
    return Folder.takeError();
  return std::make_unique<Services>(Common, std::move(*Folder));
}

} // namespace regtrim
