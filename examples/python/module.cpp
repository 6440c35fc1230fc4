// hgnn._core, the compiled part of the Python package. hgnn/_core.pyi has its types.
#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>

#include <exception>
#include <filesystem>
#include <string>

#include "hgnn/core/instruction_set.hpp"
#include "hgnn/data/draft_manifest.hpp"
#include "hgnn/formats/address.hpp"
#include "python/questions.hpp"
#include "python/serving.hpp"

namespace python {
namespace {

/// A message may quote bytes of a file that are not UTF-8.
void raise_in_python(const char* type, const std::exception& error) {
    const std::string what = error.what();
    const nb::object message =
        nb::steal(PyUnicode_DecodeUTF8(what.c_str(), std::ssize(what), "replace"));
    PyErr_SetObject(nb::module_::import_("hgnn._errors").attr(type).ptr(), message.ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const hgnn::ArgumentError& error) {
        raise_in_python("ArgumentError", error);
    } catch (const hgnn::DataError& error) {
        raise_in_python("DataError", error);
    } catch (const hgnn::FileError& error) {
        raise_in_python("FileError", error);
    } catch (const std::filesystem::filesystem_error& error) {
        raise_in_python("FileError", error);
    } catch (const hgnn::LimitError& error) {
        raise_in_python("LimitError", error);
    } catch (const hgnn::NumericError& error) {
        raise_in_python("NumericError", error);
    } catch (const hgnn::Error& error) {
        raise_in_python("Error", error);
    }
}

/// Returns the "manifest" and the "reasons".
std::string draft(const nb::handle from, const std::string& target, const std::string& horizon,
                  const Call& call) {
    const Source source(from);
    return released(call, "reading", [&](const hgnn::ProgressCallback&) {
        const hgnn::LoadOptions given = source.options();
        const hgnn::ManifestDraft own = hgnn::draft_manifest(
            source.name,
            {.target = target, .horizon = horizon, .ask = given.ask, .files = given.files});
        return Json{{"manifest", own.manifest}, {"reasons", own.reasons}}.dump(
            -1, ' ', false, Json::error_handler_t::replace);
    });
}

void define(nb::module_& core) {
    nb::register_exception_translator(translate);
    core.attr("version") = HGNN_VERSION;
    core.def("instruction_set", &hgnn::instruction_set);
    core.def("without_password", &hgnn::tools::without_password);
    core.def("draft", draft);
    core.def("id_columns", hgnn::id_columns);
    core.def("list_examples", list_examples, nb::arg("source"), nb::arg("at").none(),
             nb::arg("call"));
    core.def("backtest", backtest);
    core.def("before_exit", Exit::begin);

    nb::class_<Call>(core, "Call")
        .def(nb::init<std::optional<int>, nb::object, bool>(), nb::arg("threads").none(),
             nb::arg("write").none(), nb::arg("terminal"));
    nb::class_<hgnn::RecommendOptions>(core, "RecommendOptions")
        .def(nb::init<std::string, hgnn::Index, std::vector<std::string>, bool>());
    nb::class_<Data>(core, "Data")
        .def(nb::init<nb::bytes>())
        .def(nb::init<nb::handle, const Call&, const std::filesystem::path&>(), nb::arg("source"),
             nb::arg("call"), nb::arg("folder") = "")
        .def("notes", &Data::notes)
        .def("train", &Data::train)
        .def("features", &Data::features)
        .def("embed", &Data::embed)
        .def("hashes", &Data::hashes, nb::arg("rounds").none(), nb::arg("call"));
    nb::class_<Predictor>(core, "Predictor")
        .def("notes", &Predictor::notes)
        .def("predict", &Predictor::predict, nb::arg("ids").none(), nb::arg("call"))
        .def("reasons", &Predictor::reasons)
        .def("link_reasons", &Predictor::link_reasons)
        .def("all_reasons", &Predictor::all_reasons)
        .def("attention", &Predictor::attention)
        .def("recommend", &Predictor::recommend, nb::arg("ids").none(), nb::arg("options"),
             nb::arg("call"))
        .def("paths", &Predictor::paths)
        .def("ends", &Predictor::ends);
    nb::class_<Run>(core, "Run")
        .def(nb::init<std::filesystem::path>())
        .def("save", &Run::save)
        .def("describe", &Run::describe)
        .def("predictor", &Run::predictor, nb::arg("source"), nb::arg("at").none(),
             nb::arg("precompute"), nb::arg("call"))
        .def("evaluate", &Run::evaluate);
    nb::class_<Live>(core, "Live")
        .def(nb::init<const Run&, nb::handle, const std::filesystem::path&, const Call&>())
        .def("notes", &Live::notes)
        .def("predictor", &Live::predictor, nb::arg("at").none(), nb::arg("call"))
        .def("append", &Live::append)
        .def("replace", &Live::replace);
}

}  // namespace
}  // namespace python

NB_MODULE(_core, core) { python::define(core); }
