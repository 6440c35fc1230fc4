// Reads the features of the current node out of SCIP's LP.
#pragma once

#include <cmath>
#include <memory>
#include <span>
#include <utility>

#include "hgnn/core/algebra.hpp"
#include "hgnn/opt/branching_sample.hpp"
#include "hgnn/scip/calls.hpp"

namespace hgnn::detail {

/// The fractional variables of the highest branching priority.
inline std::span<SCIP_VAR*> branching_candidates(SCIP* scip) {
    SCIP_VAR** variables = nullptr;
    int count = 0;
    check(SCIPgetLPBranchCands(scip, &variables, nullptr, nullptr, nullptr, &count, nullptr));
    return {variables, static_cast<std::size_t>(count)};
}

class NodeObserver {
public:
    explicit NodeObserver(SCIP* scip) : scip_(scip) {}

    /// Call it from a branching rule.
    BranchingNode observe() {
        const std::span columns(SCIPgetLPCols(scip_), SCIPgetNLPCols(scip_));
        double squares = 0;
        for (SCIP_COL* column : columns) {
            squares += SCIPcolGetObj(column) * SCIPcolGetObj(column);
        }
        cost_norm_ = squares > 0 ? std::sqrt(squares) : 1;
        oldest_ = static_cast<double>(SCIPgetNLPs(scip_) + 5);

        BranchingNode node;
        node.variables.setZero(std::ssize(columns), BranchingNode::variable_width);
        for (Index i = 0; i < std::ssize(columns); ++i) {
            describe_column(columns[i], row_data(node.variables, i));
        }
        describe_rows(node);
        for (SCIP_VAR* variable : branching_candidates(scip_)) {
            node.candidates.push_back(SCIPcolGetLPPos(SCIPvarGetCol(variable)));
        }
        return node;
    }

private:
    using Entries = Relation<Weighted<float>>;

    void describe_column(SCIP_COL* column, float* out) const {
        SCIP_VAR* variable = SCIPcolGetVar(column);
        const double value = SCIPcolGetPrimsol(column);
        const auto put = [&](auto feature) { *out++ = static_cast<float>(feature); };
        const bool implied = SCIPvarIsImpliedIntegral(variable) != FALSE;
        const SCIP_VARTYPE type = SCIPvarGetType(variable);
        put(!implied && type == SCIP_VARTYPE_BINARY);
        put(!implied && type == SCIP_VARTYPE_INTEGER);
        put(implied);
        put(!implied && type == SCIP_VARTYPE_CONTINUOUS);
        put(SCIPcolGetObj(column) / cost_norm_);
        for (const double bound : {SCIPcolGetLb(column), SCIPcolGetUb(column)}) {
            put(is_finite(bound));
            put(is_finite(bound) && SCIPisEQ(scip_, value, bound) != FALSE);
        }
        put(type == SCIP_VARTYPE_CONTINUOUS ? 0 : SCIPfeasFrac(scip_, value));
        for (const SCIP_BASESTAT status :
             {SCIP_BASESTAT_LOWER, SCIP_BASESTAT_BASIC, SCIP_BASESTAT_UPPER, SCIP_BASESTAT_ZERO}) {
            put(SCIPcolGetBasisStatus(column) == status);
        }
        put(SCIPgetColRedcost(scip_, column) / cost_norm_);
        put(SCIPcolGetAge(column) / oldest_);
        put(value);
        if (SCIP_SOL* best = SCIPgetBestSol(scip_)) {
            put(SCIPgetSolVal(scip_, best, variable));
            put(SCIPvarGetAvgSol(variable));
        }
    }

    void describe_rows(BranchingNode& node) {
        const std::span rows(SCIPgetLPRows(scip_), SCIPgetNLPRows(scip_));
        node.constraints.resize(2 * std::ssize(rows), BranchingNode::constraint_width);
        Csr<Weighted<float>, Vertex> csr(0, node.variables.rows());
        Index count = 0;
        for (SCIP_ROW* row : rows) {
            const double norm = SCIProwGetNorm(row) > 0 ? SCIProwGetNorm(row) : 1;
            SCIP_COL** columns = SCIProwGetCols(row);
            const double* values = SCIProwGetVals(row);
            for (const double sign : {-1.0, 1.0}) {
                const double side = sign < 0 ? SCIProwGetLhs(row) : SCIProwGetRhs(row);
                if (!is_finite(side)) {
                    continue;
                }
                const double scale = sign / norm;
                double along_costs = 0;
                for (int n = 0, end = SCIProwGetNLPNonz(row); n < end; ++n) {
                    csr.columns.push_back(SCIPcolGetLPPos(columns[n]));
                    csr.values.push_back(static_cast<float>(scale * values[n]));
                    along_costs += csr.values.back() * node.variables(csr.columns.back(), 4);
                }
                csr.offsets.push_back(std::ssize(csr.columns));
                const bool tight = SCIPisEQ(scip_, SCIPgetRowLPActivity(scip_, row), side) != FALSE;
                node.constraints.row(count++) =
                    Eigen::RowVector<double, BranchingNode::constraint_width>(
                        along_costs, scale * (side - SCIProwGetConstant(row)), tight ? 1.0 : 0.0,
                        SCIProwGetAge(row) / oldest_, scale * SCIProwGetDualsol(row) / cost_norm_)
                        .cast<float>();
            }
        }
        node.constraints.conservativeResize(count, Eigen::NoChange);
        if (Entries unsorted(std::move(csr)); !entries_ || unsorted != unsorted_) {
            entries_ = std::make_shared<Entries>(transpose(transpose(unsorted)));  // which sorts
            unsorted_ = std::move(unsorted);
        }
        node.entries = entries_;
    }

    [[nodiscard]] bool is_finite(double bound) const {
        return SCIPisInfinity(scip_, std::abs(bound)) == FALSE;
    }

    SCIP* scip_;
    double cost_norm_ = 1;
    double oldest_ = 1;  // no row or column is older
    Entries unsorted_;   // in SCIP's order
    std::shared_ptr<const Entries> entries_;
};

}  // namespace hgnn::detail
