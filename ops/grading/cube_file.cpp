#include "ops/grading/cube_file.hpp"

#include <fmt/format.h>
#include <kiln/engine/cancellation.hpp>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <utility>

namespace kiln::grading {
namespace {

/// The format allows no longer 1-D table. A larger cube would have more samples than a formula's table can.
constexpr int longest_1d_table = 65536, largest_cube = 177;

/// These keep all arithmetic on the tables finite.
constexpr double largest_number = 1e30, narrowest_domain = 1e-30;

/// Where black lies in video range, and how far above it white lies: 64 and 940 in ten bits.
constexpr float video_black = 64.0f / 1023, video_span = 876.0f / 1023;

bool is_blank(char letter) { return static_cast<unsigned char>(letter) <= ' '; }
bool is_line_break(char letter) { return letter == '\n' || letter == '\r'; }
bool is_letter(char letter) { return (letter >= 'A' && letter <= 'Z') || (letter >= 'a' && letter <= 'z'); }

/// Removes the first word from the text, and returns it. It is empty if there is none.
std::string_view take_word(std::string_view& text) {
  const std::string_view::iterator start = std::ranges::find_if_not(text, is_blank);
  const std::string_view word{start, std::find_if(start, text.end(), is_blank)};
  text.remove_prefix(start - text.begin() + word.size());
  return word;
}

/// Removes the first line from the text, and returns it without any comment.
std::string_view take_line(std::string_view& text) {
  const std::string_view line{text.begin(), std::ranges::find_if(text, is_line_break)};
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line.substr(0, line.find('#'));
}

/// The text of a file in UTF-16, with a question mark for each character that is not ASCII.
std::string ascii_of_utf16(std::string_view bytes) {
  const std::size_t low = bytes.starts_with("\xFF\xFE") ? 0 : 1;
  std::string text;
  for (std::size_t i = 2; i + 1 < bytes.size(); i += 2) text += bytes[i + 1 - low] == 0 ? bytes[i + low] : '?';
  return text;
}

/// The text without commas. They either separate the numbers, or are their decimal points.
std::string without_commas(std::string_view text, std::size_t count) {
  std::string plain{text};
  std::ranges::replace(plain, ',', words_of(text, " \t,").size() == count ? ' ' : '.');
  return plain;
}

/// The numbers that make up a text, of which there must be `Count`.
template <std::size_t Count>
std::array<float, Count> numbers_in(std::string_view text) {
  if (text.find(',') != std::string_view::npos) return numbers_in<Count>(without_commas(text, Count));
  std::array<float, Count> numbers{};
  std::size_t found = 0;
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text), ++found) {
    const std::optional<double> number = read_number(word);
    if (!number) throw Error(fmt::format("{} is not a number", in_quotes(word)));
    if (std::abs(*number) > largest_number) throw Error(fmt::format("{} is beyond {}", *number, largest_number));
    if (found < Count) numbers.at(found) = static_cast<float>(*number);
  }
  if (found != Count)
    throw Error(fmt::format("expected {} number{}, and found {}", Count, Count > 1 ? "s" : "", found));
  return numbers;
}

/// Gives a field of the header its value. A file may repeat itself, but not contradict itself.
template <class Value>
void state(std::optional<Value>& field, const Value& value) {
  if (field && *field != value) throw Error("this contradicts an earlier line");
  field = value;
}

Domain input_range_in(std::string_view text) {
  const auto [low, high] = numbers_in<2>(text);
  return {{low, low, low}, {high, high, high}};
}

void check_domain(const Domain& domain) {
  for (std::size_t c = 0; c < 3; ++c) {
    if (domain.high.at(c) - domain.low.at(c) >= narrowest_domain) continue;
    throw Error(fmt::format("the input range goes from {} to {}, but must rise", domain.low.at(c), domain.high.at(c)));
  }
}

float from_video_range(float value) { return (value - video_black) / video_span; }

class CubeReader {
public:
  CubeFile read(std::string_view text, const Warn& warn) {
    CancellationCheck check;
    for (line_ = 1; !text.empty(); ++line_) {
      const std::string_view line = take_line(text);
      check.after(std::ssize(line) + 1);
      try {
        read_line(line);
      } catch (const Error& error) {
        throw Error(fmt::format("line {}: {}", line_, error.what()));
      }
    }
    CubeFile file = tables();
    if (warn && !unknown_keyword_.empty()) warn(unknown_keyword_);
    return file;
  }

private:
  void read_line(std::string_view line) {
    std::string_view rest = line;
    const std::string_view first = take_word(rest);
    if (first.empty()) return;
    if (!is_letter(first.front())) return read_row(line);
    if (read_keyword(canonical_name(first), rest)) return;
    if (!samples_.empty()) throw Error(fmt::format("{} is not a number", in_quotes(first)));
    if (unknown_keyword_.empty()) {
      unknown_keyword_ = fmt::format("line {}: the unknown keyword {} is ignored", line_, in_quotes(first));
    }
  }

  /// Returns false if the keyword is unknown.
  bool read_keyword(const std::string& keyword, std::string_view values) {
    if (keyword == "lut-1d-size") {
      state(size_1d_, size_in(values, longest_1d_table));
    } else if (keyword == "lut-3d-size") {
      state(size_3d_, size_in(values, largest_cube));
    } else if (keyword == "lut-1d-input-range") {
      state(range_1d_, input_range_in(values));
    } else if (keyword == "lut-3d-input-range") {
      state(range_3d_, input_range_in(values));
    } else if (keyword == "domain-min") {
      state(domain_min_, numbers_in<3>(values));
    } else if (keyword == "domain-max") {
      state(domain_max_, numbers_in<3>(values));
    } else if (keyword == "lut-in-video-range") {
      takes_video_range_ = true;
    } else if (keyword == "lut-out-video-range") {
      gives_video_range_ = true;
    } else {
      return keyword.starts_with("title");
    }
    return true;
  }

  int size_in(std::string_view text, int largest) const {
    if (!samples_.empty()) throw Error("the sizes must come before the first row of numbers");
    const double size = numbers_in<1>(text)[0];
    if (size < 2 || size > largest || size != std::trunc(size)) {
      throw Error(fmt::format("the size is {:g}, and must be a whole number from 2 to {}", size, largest));
    }
    return static_cast<int>(size);
  }

  void read_row(std::string_view line) {
    if (stated_rows() == 0) throw Error("expected LUT_3D_SIZE or LUT_1D_SIZE; is this a .cube file?");
    const auto row = numbers_in<3>(line);
    if (rows() == stated_rows()) throw Error(fmt::format("the header promises only {} rows", stated_rows()));
    samples_.insert(samples_.end(), row.begin(), row.end());
    line_of_last_row_ = line_;
  }

  std::size_t rows() const { return samples_.size() / 3; }

  std::size_t stated_rows() const {
    const std::size_t side = size_3d_.value_or(0);
    return size_1d_.value_or(0) + side * side * side;
  }

  /// Adobe's DOMAIN_MIN and DOMAIN_MAX describe the file's input, and so its first table, as Resolve's range does.
  Domain first_domain() const {
    const Domain usual, stated{domain_min_.value_or(usual.low), domain_max_.value_or(usual.high)};
    const Domain range = (size_1d_ ? range_1d_ : range_3d_).value_or(usual);
    if (stated != usual && range != usual && stated != range) {
      throw Error("its DOMAIN_MIN and DOMAIN_MAX contradict its INPUT_RANGE");
    }
    Domain domain = stated != usual ? stated : range;
    check_domain(domain);
    if (takes_video_range_) {
      std::ranges::transform(domain.low, domain.low.begin(), from_video_range);
      std::ranges::transform(domain.high, domain.high.begin(), from_video_range);
    }
    return domain;
  }

  CubeFile tables() {
    if (stated_rows() == 0) throw Error("it has neither LUT_3D_SIZE nor LUT_1D_SIZE; is this a .cube file?");
    if (rows() < stated_rows()) {
      throw Error(fmt::format("line {}: the table ends after {} of its {} rows",
                              rows() > 0 ? line_of_last_row_ : line_ - 1, rows(), stated_rows()));
    }
    CubeFile file;
    if (size_1d_) {
      const auto end = samples_.begin() + 3 * *size_1d_;
      file.channels = LookupTable{*size_1d_, first_domain(), {samples_.begin(), end}};
      samples_.erase(samples_.begin(), end);
    }
    if (size_3d_) {
      file.cube = LookupTable{*size_3d_, size_1d_ ? range_3d_.value_or(Domain{}) : first_domain(), std::move(samples_)};
    }
    for (const auto* table : {&file.channels, &file.cube}) {
      if (*table) check_domain((*table)->domain);
    }
    if (gives_video_range_) {
      std::vector<float>& outputs = (file.cube ? file.cube : file.channels).value().samples;
      std::ranges::transform(outputs, outputs.begin(), from_video_range);
    }
    return file;
  }

  std::size_t line_ = 0, line_of_last_row_ = 0;
  std::optional<int> size_1d_, size_3d_;
  std::optional<Domain> range_1d_, range_3d_;
  std::optional<std::array<float, 3>> domain_min_, domain_max_;
  bool takes_video_range_ = false, gives_video_range_ = false;
  std::vector<float> samples_;
  /// The warning about the first one. It waits until the file has turned out to be a .cube file.
  std::string unknown_keyword_;
};

}  // namespace

CubeFile read_cube_file(std::string_view text, const Warn& warn) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    return CubeReader{}.read(ascii_of_utf16(text), warn);
  constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
  if (text.starts_with(utf8_mark)) text.remove_prefix(utf8_mark.size());
  return CubeReader{}.read(text, warn);
}

}  // namespace kiln::grading
