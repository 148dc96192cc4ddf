// Encodes the replayer's requests and replies.
#include "regtrim/Recording/Protocol.h"

#include "JsonFields.h"

#include <bit>

using nlohmann::json;

namespace regtrim {

// JSON has no infinity, so the errors travel as their bits.
using TallyWords = std::array<uint64_t, 4>;
// NOLINTNEXTLINE(readability-identifier-naming)
static void to_json(json &Value, const DifferenceTally &Tally) {
  Value = std::bit_cast<TallyWords>(Tally);
}
// NOLINTNEXTLINE(readability-identifier-naming)
static void from_json(const json &Value, DifferenceTally &Tally) {
  Tally = std::bit_cast<DifferenceTally>(Value.get<TallyWords>());
}

REGTRIM_JSON_FIELDS(KernelImage::Variable, Symbol, IsConstant, RecordedAt)
REGTRIM_JSON_FIELDS(KernelImage, CubinPath, Symbol, Variables,
                    AddedDynamicShared, BlockPieces, LaterSymbols)
REGTRIM_JSON_FIELDS(Region, Begin, End, Type)
REGTRIM_JSON_FIELDS(Tolerance, Relative, Absolute)
REGTRIM_JSON_FIELDS(ReplayRequest, Does, CaptureId, Images, SecondsPerRun,
                    Regions, Allowed, ChecksRecording, Repeats)
REGTRIM_JSON_FIELDS(RegionDifference, Region, Tally)
REGTRIM_JSON_FIELDS(ReplayReply, Failed, Message, Device, Level,
                    Multiprocessors, SharedPerMultiprocessor, ReservedShared,
                    ReferenceWrites, MatchesRecording, Differences,
                    Microseconds)

std::string encode(const ReplayRequest &Request) {
  return toLine(Request) + "\n";
}
std::string encode(const ReplayReply &Reply) { return toLine(Reply) + "\n"; }
ReplayRequest decodeRequest(const std::string &Line) {
  return json::parse(Line);
}
ReplayReply decodeReply(const std::string &Line) { return json::parse(Line); }

} // namespace regtrim
