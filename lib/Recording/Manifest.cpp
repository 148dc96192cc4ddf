// Reads and writes the files of a recording.
#include "regtrim/Recording/Manifest.h"

#include "JsonFields.h"
#include "regtrim/Recording/BlobStore.h"

#include <fstream>

namespace fs = std::filesystem;
using nlohmann::json;

namespace regtrim {

// These names are the stored format: a change needs a new version, unless
// it adds a field that older readers can do without.
static constexpr int FormatVersion = 1;
static constexpr const char *FormatName = "regtrim recording";
static constexpr const char *ManifestName = "regtrim-recording.json";
REGTRIM_JSON_FIELDS(LaunchShape, Grid, Block, DynamicShared)
REGTRIM_JSON_FIELDS(DeviceBuffer, Address, Bytes, Variable)
REGTRIM_JSON_FIELDS(Capture, Shape, Arguments, FunctionAttributes,
                    LaunchAttributes, Limits, CacheConfig, Buffers, Pages,
                    Written)
REGTRIM_JSON_FIELDS(TextureObject, Handle, Resource, Sampling, View, Array,
                    ElementsAt)
REGTRIM_JSON_FIELDS(RecordedLaunch, CaptureId, Shape, Nanoseconds,
                    LongestNanoseconds)
REGTRIM_JSON_FIELDS(RecordedKernel, Symbol, Registers, LargestBlock,
                    LaunchCount, Nanoseconds, Launches, Obstacle)
REGTRIM_JSON_FIELDS(Manifest, Device, Kernels, Warnings, StoredBytes)

bool Capture::isCooperative() const {
  constexpr int Cooperative = 2; // CU_LAUNCH_ATTRIBUTE_COOPERATIVE
  const auto Found = LaunchAttributes.find(Cooperative);
  return Found != LaunchAttributes.end() && Found->second.at(0);
}

double RecordedKernel::coverage() const {
  double Covered = 0;
  for (const RecordedLaunch &Each : Launches)
    Covered += static_cast<double>(Each.Nanoseconds);
  return Nanoseconds ? Covered / static_cast<double>(Nanoseconds) : 0;
}

double Manifest::shareOf(const RecordedKernel &Kernel) const {
  uint64_t Total = 0;
  for (const RecordedKernel &Each : Kernels)
    Total += Each.Nanoseconds;
  return Total ? static_cast<double>(Kernel.Nanoseconds) /
                     static_cast<double>(Total)
               : 0;
}

bool hasManifest(const fs::path &Directory) {
  return fs::exists(Directory / ManifestName);
}

Manifest readManifest(const fs::path &Directory) {
  auto Refuse = [&](const std::string &Why) {
    return std::runtime_error("'" + Directory.string() + "' " + Why);
  };
  const std::string Name = ManifestName;
  if (!fs::is_directory(Directory))
    throw Refuse("is not a recording: there is no such directory");
  std::ifstream In(Directory / Name);
  if (!In)
    throw Refuse("is not a recording: it has no readable " + Name);
  // Copying and printing recurse. What is dropped here fails the checksum.
  const auto IsShallow = [](int Depth, json::parse_event_t, const json &) {
    constexpr int MostLevels = 256;
    return Depth <= MostLevels;
  };
  json File = json::parse(In, IsShallow, /*allow_exceptions=*/false);
  if (File.is_discarded())
    throw Refuse("is truncated or damaged: " + Name + " is not JSON");
  if (!File.is_object() || File["format"] != FormatName)
    throw Refuse("is not a recording: " + Name + " is not regtrim's");
  if (File["version"] != FormatVersion)
    throw Refuse("has format version " + toLine(File["version"]) +
                 ", and this regtrim reads version " +
                 std::to_string(FormatVersion));
  if (File["checksum"] != BlobStore::idOf(toLine(File["contents"])))
    throw Refuse("is damaged: " + Name + " fails its checksum");
  Manifest Contents = File["contents"];
  if (const uint64_t Found = BlobStore(Directory).storedBytes();
      Found < Contents.StoredBytes)
    throw Refuse("is truncated: it has " + std::to_string(Found) + " of its " +
                 std::to_string(Contents.StoredBytes) + " bytes of data");
  return Contents;
}

void writeManifest(const fs::path &Directory, const Manifest &Contents) {
  const std::string Canonical = toLine(Contents);
  const json File = {{"format", FormatName},
                     {"version", FormatVersion},
                     {"checksum", BlobStore::idOf(Canonical)},
                     {"contents", json::parse(Canonical)}};
  fs::create_directories(Directory);
  writeWhole(Directory / ManifestName, File.dump(1) + "\n");
}

std::string storeCapture(BlobStore &Store, const Capture &Launch) {
  json Fields = Launch;
  if (!Launch.Textures.empty())
    Fields["Textures"] = Launch.Textures;
  return Store.put(toLine(Fields));
}

Capture loadCapture(const BlobStore &Store, const std::string &Id) {
  const json Fields = json::parse(Store.get(Id));
  Capture Launch = Fields;
  Launch.Textures = Fields.value("Textures", Launch.Textures);
  return Launch;
}

std::set<std::string> blobsOf(const std::vector<RecordedKernel> &Kernels,
                              const BlobStore &Store) {
  std::set<std::string> Ids;
  for (const RecordedKernel &Kernel : Kernels)
    for (const RecordedLaunch &Launch : Kernel.Launches) {
      Ids.insert(Launch.CaptureId);
      for (const auto &[Address, Id] :
           loadCapture(Store, Launch.CaptureId).Pages)
        Ids.insert(Id);
    }
  return Ids;
}

} // namespace regtrim
