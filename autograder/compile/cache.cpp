#include "autograder/compile/cache.hpp"

#include <algorithm>
#include <chrono>
#include <thread>
#include <vector>

#include "autograder/system/named_lock.hpp"

namespace gpulab {
namespace {

constexpr std::chrono::minutes in_use_for(15);
constexpr std::uintmax_t disk_block = 4096;

std::uintmax_t size_on_disk(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (!error) return std::max(size, disk_block);
  std::uintmax_t total = disk_block;
  for (fs::directory_iterator file(path, error), end; !error && file != end;
       file.increment(error)) {
    total += size_on_disk(*file);
  }
  return total;
}

}  // namespace

Cache::Cache(fs::path folder) : folder_(std::move(folder)) { fs::create_directories(folder_); }

std::optional<fs::path> Cache::find_folder(const std::string& key) const {
  const fs::path path = folder_ / key;
  if (!fs::exists(path)) return std::nullopt;
  std::error_code ignored;
  fs::last_write_time(path, fs::file_time_type::clock::now(), ignored);
  return path;
}

fs::path Cache::store_folder(const std::string& key,
                             const std::function<void(const fs::path&)>& fill) const {
  fs::path path = folder_ / key;
  const fs::path draft = temporary_sibling(path);
  std::error_code ignored;
  try {
    fs::create_directories(draft);
    fill(draft);
    fs::rename(draft, path);
  } catch (...) {
    fs::remove_all(draft, ignored);
    if (!fs::exists(path)) throw;  // Otherwise another process made the same thing first.
  }
  return path;
}

std::optional<std::string> Cache::find_text(const std::string& key) const {
  const auto path = find_folder(key);
  return path ? std::optional(read_file(*path)) : std::nullopt;
}

void Cache::store_text(const std::string& key, const std::string& text) const {
  replace_file(folder_ / key, text);
}

Descriptor Cache::claim(const std::string& key, std::chrono::milliseconds patience) const {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  do {
    if (auto lock = try_lock_name(folder_ / "claims", key)) return std::move(*lock);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  } while (std::chrono::steady_clock::now() < deadline);
  return {};
}

void Cache::trim(std::uintmax_t limit) const {
  std::error_code ignored;
  std::vector<std::pair<fs::file_time_type, fs::path>> entries;
  for (const auto& entry : fs::directory_iterator(folder_, ignored)) {
    entries.emplace_back(entry.last_write_time(ignored), entry.path());
  }
  std::ranges::sort(entries, std::greater());

  const auto recent = fs::file_time_type::clock::now() - in_use_for;
  std::uintmax_t total = 0;
  for (const auto& [used, path] : entries) {
    total += size_on_disk(path);
    if (total <= limit || used > recent) continue;
    const fs::path doomed = temporary_sibling(path);
    fs::rename(path, doomed, ignored);
    fs::remove_all(doomed, ignored);
  }
}

}  // namespace gpulab
