#pragma once

#include <glib-object.h>

#include <memory>

namespace kiln::lettering {

/// Owns an object of a C library, which the function `Free` releases. The default suits a GObject.
template <class Object, auto Free = g_object_unref>
class Owned {
public:
  explicit Owned(Object* object) : object_(object) {}
  operator Object*() const { return object_.get(); }

private:
  struct Release {
    void operator()(Object* object) const { Free(object); }
  };
  std::unique_ptr<Object, Release> object_;
};

}  // namespace kiln::lettering
