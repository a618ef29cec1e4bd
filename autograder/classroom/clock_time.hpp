// Due dates and times of submission, as the course's wall clock shows them.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace gpulab {

using ClockTime = std::chrono::local_time<std::chrono::minutes>;

/// Reads "2027-02-01 23:59", ISO 8601, and Moodle's English "Monday, 1 February 2027, 11:59 PM".
/// A time with an offset from UTC is converted to `time_zone`, and throws if that is empty.
std::optional<ClockTime> parse_time(std::string_view text, const std::string& time_zone);

/// A date alone means its last minute.
std::optional<ClockTime> parse_due_date(const std::string& text, const std::string& time_zone);

/// "2027-02-01 23:59"
std::string time_text(ClockTime time);

/// Whether this machine's time zone database has the name, such as "Europe/Berlin".
bool is_time_zone(const std::string& name);

}  // namespace gpulab
