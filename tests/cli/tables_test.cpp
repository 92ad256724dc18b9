#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

namespace kiln::test {
namespace {

/// A program whose folder holds label images of one row: a.nii has 1 1 5, and none.nii only zeros.
struct LabelFiles : Program {
  LabelFiles() {
    add("a.nii", {1, 1, 5});
    add("none.nii", {0, 0, 0});
  }

  void add(const std::string& name, const std::vector<double>& row) const {
    const Image image =
        make_image({0, 0, 0, std::ssize(row), 1, 1}, scalar_data, [&](auto x, auto...) { return row[x]; });
    cpu().engine().save(Graph{}.source(image), folder / name);
  }

  std::string text(const std::string& name) const { return read_file(folder / name); }
  nlohmann::json json(const std::string& name) const { return nlohmann::json::parse(text(name)); }
};

const std::string table_header = "label,voxels,volume,x,y,z,min_x,min_y,min_z,max_x,max_y,max_z\r\n";
const std::string table_of_a = table_header + "1,2,2.0,0.5,0.0,0.0,0,0,0,1,0,0\r\n5,1,1.0,2.0,0.0,0.0,2,0,0,2,0,0\r\n";

}  // namespace

TEST_CASE("a table goes to its path, to -o, or else to standard output", "[cli][measure]") {
  const LabelFiles kiln;
  CHECK(kiln("a.nii -- measure path=path.CSV").status == 0);
  CHECK(kiln.text("path.CSV") == table_of_a);
  CHECK(kiln("a.nii -o output.csv -- measure").status == 0);
  CHECK(kiln.text("output.csv") == table_of_a);
  CHECK(kiln("a.nii -o output.txt --format csv -- measure").status == 0);
  CHECK(kiln.text("output.txt") == table_of_a);
  CHECK(kiln("a.nii -- measure").out == table_of_a);
  CHECK(kiln("a.nii -o - -- measure").out == table_of_a);
  CHECK(kiln("a.nii -o copy.nii -- measure").out == table_of_a);
  CHECK(values(kiln.image("copy.nii")) == std::vector<float>{1, 1, 5});
  CHECK(kiln("none.nii -- measure").out == table_header);
}

TEST_CASE("-o replaces the path of a table, in a batch too", "[cli][measure]") {
  const LabelFiles kiln;
  kiln.folder.write("g.xml", "<kiln><measure path='own.csv'/><load path='a.nii'/></kiln>");
  CHECK(kiln("g.xml -o other.csv").status == 0);
  CHECK(kiln.text("other.csv") == table_of_a);
  CHECK(kiln("batch g.xml -o {name}.csv a.nii none.nii").status == 0);
  CHECK(kiln.text("none.csv") == table_header);
  CHECK_FALSE(exists(kiln.folder / "own.csv"));
}

TEST_CASE("a table is not printed when -o asks for another branch", "[cli][measure]") {
  const LabelFiles kiln;
  CHECK(kiln("a.nii -o copy.nii -- measure nop").out == table_of_a);
  const Outcome outcome = kiln("a.nii -o stage.nii -- measure ref=input");
  CHECK(outcome.status == 0);
  CHECK(outcome.out.empty());
  CHECK(values(kiln.image("stage.nii")) == std::vector<float>{1, 1, 5});
}

TEST_CASE("a report named - goes to standard output", "[cli][measure]") {
  const LabelFiles kiln;
  const Outcome single = kiln("a.nii -o a.csv --report - -- measure");
  CHECK(nlohmann::json::parse(single.out).at("nodes").back().at("rows") == 2);
  const Outcome batch = kiln("batch a.nii -o {name}.csv --report - -- measure");
  CHECK(nlohmann::json::parse(batch.out).at("files")[0].at("status") == "done");
  CHECK_FALSE(exists(kiln.folder / "-"));
}

TEST_CASE("a volume shows no error from rounding the spacing to binary", "[cli][measure]") {
  const LabelFiles kiln;
  CHECK_THAT(kiln("-o spaced.nii -- load path=a.nii spacing=0.4,0.4,1 measure").out, Mentions("\n1,2,0.32,"));
  CHECK_THAT(kiln("spaced.nii -- measure").out, Mentions("\n1,2,0.32,"));
}

TEST_CASE("a table in JSON is a list of rows, in a file as in the report", "[cli][measure]") {
  const LabelFiles kiln;
  REQUIRE(kiln("a.nii --report report.json -- measure path=cells.json").status == 0);
  const nlohmann::json rows = kiln.json("cells.json");
  REQUIRE(rows.size() == 2);
  CHECK(rows[0].at("x") == 0.5);
  CHECK(rows[1].at("label").dump() == "5");
  CHECK(kiln.json("report.json").at("nodes").back().at("values") == rows);
  CHECK(kiln("a.nii --format json -- measure").out == kiln.text("cells.json"));
  CHECK(nlohmann::json::parse(kiln("none.nii --format json -- measure").out) == nlohmann::json::array());
}

TEST_CASE("a long table is whole in its file, and only counted in the report", "[cli][measure]") {
  const LabelFiles kiln;
  kiln.add("long.nii", std::vector<double>(9000));
  REQUIRE(kiln("long.nii -o cells.json --report report.json -- expression formula=x+1 measure").status == 0);
  const nlohmann::json rows = kiln.json("cells.json"), node = kiln.json("report.json").at("nodes").back();
  REQUIRE(rows.size() == 9000);
  CHECK(rows[8192].at("label") == 8193);
  CHECK(node.at("rows") == 9000);
  CHECK(node.at("values").is_null());
}

TEST_CASE("numbers that are not finite are words in CSV, and null in JSON", "[cli][measure]") {
  const LabelFiles kiln;
  kiln.add("odd.nii", {-HUGE_VAL, HUGE_VAL, 0.1});
  const std::string chain = "a.nii -- measure aux=[ load path=odd.nii ]";
  CHECK_THAT(kiln(chain).out, Mentions(",NaN,-Inf,Inf,NaN\r\n") && Mentions(",0.10000000149011612\r\n"));
  CHECK(nlohmann::json::parse(kiln(chain + " format=json").out)[0].at("max").is_null());
}

TEST_CASE("a table that cannot be written leaves every file as it was", "[cli][measure]") {
  const LabelFiles kiln;
  kiln.add("halves.nii", {0.5});
  kiln.folder.write("old.csv", "old");
  create_symlink("a.nii", kiln.folder / "link.csv");
  create_directory(kiln.folder / "inner");
  copy_file(kiln.folder / "a.nii", kiln.folder / "inner/a.nii");
  const auto files = kiln.files();
  const std::string input = kiln.text("a.nii");

  const auto [arguments, cause] = GENERATE(table<const char*, const char*>({
      {"halves.nii -- measure path=old.csv", "holds 0.5"},
      {"a.nii -o missing/a.nii -- measure path=old.csv", "missing/a.nii"},
      {"a.nii -o copy.nii -- measure path=missing/a.csv", "missing/a.csv"},
      {"a.nii -- measure path=link.csv", "it is an input"},
      {"inner/a.nii --sandbox inner -- measure path=old.csv", "sandbox"},
      {"a.nii -- measure path=old.csv measure path=./old.csv", "also written by"},
      {"a.nii -- measure measure", "standard output is also written"},
      {"a.nii --report old.csv -- measure path=old.csv", "--report"},
      {"a.nii -- measure path=cells.xlsx", ".csv or .json"},
      {"a.nii -- measure path={z}.csv", "one file"},
      {"a.nii -o old.csv", "`label measure`"},
      {"a.nii --report - -- measure", "standard output is also used"},
      {"a.nii -o old.csv --report - --trace - -- measure", "standard output is also used"},
      {"a.nii -o old.csv --roi 0,0,1,1 -- measure", "`crop`"},
      {"a.nii -o old.csv -s 0.5 -- measure", "--scale"},
      {"a.nii -o old.csv --type u8 -- measure", "--type"},
      {"batch a.nii none.nii -- measure", "path='{name}.csv'"},
      {"batch a.nii none.nii -- measure path=old.csv", "would both write"},
  }));
  const Outcome outcome = kiln(arguments);
  CHECK(outcome.status > 0);
  CHECK_THAT(outcome.err, Mentions(cause));
  CHECK(outcome.out.empty());
  CHECK(kiln.files() == files);
  CHECK(kiln.text("old.csv") == "old");
  CHECK(kiln.text("a.nii") == input);
}

TEST_CASE("a batch writes a table for each file, and skips those that are there", "[cli][measure]") {
  const LabelFiles kiln;
  REQUIRE(kiln("batch -o out/{name}.csv none.nii -- measure").status == 0);
  CHECK(kiln.text("out/none.csv") == table_header);
  REQUIRE(kiln("batch --skip-existing --report r.json a.nii none.nii -- measure path=out/{name}.csv").status == 0);
  CHECK(kiln.text("out/a.csv") == table_of_a);
  const nlohmann::json files = kiln.json("r.json").at("files");
  CHECK(files[0].at("nodes").back().at("values")[1].at("label") == 5);
  CHECK(files[1].at("status") == "skipped");
}

}  // namespace kiln::test
