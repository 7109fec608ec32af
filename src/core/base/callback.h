// A callable that is only borrowed, and so costs no allocation.
#pragma once

namespace tagging {

template <typename Result, typename Argument>
class Callback {
  public:
    Callback() = default;

    template <typename Function>
    explicit Callback(Function& function)
        : closure_(&function), call_([](void* closure, Argument argument) {
              return (*static_cast<Function*>(closure))(argument);
          }) {}

    explicit operator bool() const { return call_ != nullptr; }
    Result operator()(Argument argument) const { return call_(closure_, argument); }

  private:
    void* closure_ = nullptr;
    Result (*call_)(void*, Argument) = nullptr;
};

}  // namespace tagging
