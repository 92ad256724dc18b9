#pragma once

#include <kiln/engine/stream.hpp>

#include <memory>

namespace kiln::io {

/// The base of writers that change each band on its way to another writer.
class WriterFilter : public Writer {
public:
  explicit WriterFilter(std::unique_ptr<Writer> next) : next_(std::move(next)) {}

  void finish() override { next_->finish(); }
  void publish() override { next_->publish(); }

protected:
  Writer& next() const { return *next_; }

private:
  std::unique_ptr<Writer> next_;
};

}  // namespace kiln::io
