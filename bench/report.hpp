// Prints measurements as a table and as CSV.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <fstream>
#include <iomanip>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace bench {

/// What all of a run's figures share.
struct conditions {
  std::string gpu;
  std::string peer;
  std::size_t runs;
  double copy; ///< GB/s written by a device copy.
};

/// One codec on one shape: a row per sample, and a figure per column.
struct table {
  struct row {
    std::string sample;
    std::vector<double> figures;
  };

  std::string codec;
  std::string shape;
  std::size_t chunks; ///< Or 0 if the rows differ in that.
  std::vector<std::string> columns;
  std::vector<row> rows;
  std::string unit = "decoded GB/s";

  /// To the last row. The first row's figures name the columns.
  void add(const std::string& column, double figure) {
    if (rows.size() == 1) columns.push_back(column);
    rows.back().figures.push_back(figure);
  }

  void add_geometric_mean() {
    row mean{"geometric mean", std::vector<double>(columns.size(), 1)};
    for (const row& each : rows) {
      for (std::size_t i = 0; i < columns.size(); ++i) {
        mean.figures[i] *= std::pow(each.figures[i], 1 / static_cast<double>(rows.size()));
      }
    }
    rows.push_back(mean);
  }
};

inline void print(const conditions& run, const table& measured) {
  std::printf("\n%s, %s", measured.codec.c_str(), measured.shape.c_str());
  if (measured.chunks != 0) std::printf(" (%zu chunks)", measured.chunks);
  std::printf(": %s, median of %zu\n", measured.unit.c_str(), run.runs);
  std::printf("%s; %s; a copy writes %.0f GB/s\n%-30s", run.gpu.c_str(), run.peer.c_str(), run.copy,
              "data");
  for (const std::string& column : measured.columns) std::printf(" %13s", column.c_str());
  for (const table::row& row : measured.rows) {
    std::printf("\n%-30s", row.sample.c_str());
    for (const double figure : row.figures) std::printf(" %13.2f", figure);
  }
  std::printf("\n");
  std::fflush(stdout);
}

/// A line per figure.
inline void write_csv(std::ostream& csv, const conditions& run, const table& measured) {
  const auto field = [](const std::string& text) { return std::quoted(text, '"', '"'); };
  for (const table::row& row : measured.rows) {
    for (std::size_t i = 0; i < measured.columns.size(); ++i) {
      csv << field(measured.codec) << ',' << field(measured.shape) << ',' << measured.chunks << ','
          << field(row.sample) << ',' << measured.columns[i] << ',' << row.figures[i] << ','
          << run.copy << ',' << run.runs << ',' << field(run.gpu) << ',' << field(run.peer) << '\n';
    }
  }
  csv.flush();
}

/// Prints each table, and adds it to a CSV file unless the path is empty.
class reporter {
 public:
  reporter(conditions run, std::string csv_path)
      : run_{std::move(run)}, path_{std::move(csv_path)} {
    if (path_.empty()) return;
    csv_.open(path_);
    csv_ << "codec,shape,chunks,data,measure,value,copy_gb_s,runs,gpu,peer\n";
  }

  void operator()(const table& measured) {
    print(run_, measured);
    if (path_.empty()) return;
    write_csv(csv_, run_, measured);
    if (!csv_) throw std::runtime_error{"cannot write " + path_};
  }

 private:
  conditions run_;
  std::string path_;
  std::ofstream csv_;
};

} // namespace bench
