import numpy as np
import pandas as pd
import pytest

from genewire import read


def times_of(data):
    return {name: times.tolist() for name, times in data.design.groupby("series")["time"]}


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["0", "15min", "1h", "1.5 hours"], [0, 15, 60, 90]),
        (["ZT0", "ZT4", "ZT8", "ZT24"], [0, 4, 8, 24]),
        (["T0", "T1", "T2", "T10"], [0, 1, 2, 10]),
        (["-2h", "12hpi", "day 1", "2d"], [-2, 12, 24, 48]),
        (["0:00", "0:30", "1h15", "02:00:00"], [0, 30, 75, 120]),
        (["0", "0,5", "1,5", "3"], [0, 0.5, 1.5, 3]),
    ],
)
def test_times_with_units(written, expected, course):
    assert read(course[:4].assign(time=written)).design["time"].tolist() == expected


@pytest.mark.parametrize("name", ["Time (min)", "timepoint", "TIME_POINT", "minutes", "hpi", "Zeit", "t"])
def test_a_time_column_spelt_otherwise_is_recognised(name, counts, sheet, course):
    expected = read(counts, samples=sheet).fingerprint()
    assert read(counts, samples=sheet.rename(columns={"time": name})).fingerprint() == expected
    assert read(course.rename(columns={"time": name})).fingerprint() == read(course).fingerprint()


def test_an_unknown_time_column_stops(counts, sheet, course, refusal):
    odd = sheet.rename(columns={"time": "Dauer"})
    assert "--time-column" in refusal(counts, samples=odd)
    assert "--time-column" in refusal(course.rename(columns={"time": "Dauer"}))
    assert read(counts, samples=odd, time_column="Dauer").has_times
    assert not read(counts, samples=odd, time_column="none").has_times


def test_the_design_in_sample_names(counts, sheet):
    names = [f"{row.condition}_{row.time}min_rep{n % 2 + 1}" for n, row in enumerate(sheet.itertuples())]
    assert read(counts.set_axis(names, axis=1)).fingerprint() == read(counts, samples=sheet).fingerprint()


def test_samples_are_joined_by_name(counts, sheet, refusal):
    expected = read(counts, samples=sheet).fingerprint()
    table = counts.set_axis([f"X{n}h.1" for n in range(12)], axis=1)
    named = sheet.assign(sample=[f"{n}h-1" for n in range(12)])[::-1]
    assert read(table, samples=named).fingerprint() == expected
    message = refusal(counts, samples=sheet.replace({"L3": "M3"}))
    assert "Only in the sheet: M3" in message and "the table: L3" in message
    fewer = read(counts, samples=sheet[1:])
    assert len(fewer.design) == 11 and any("L0" in notice for notice in fewer.notices)


def test_a_sample_with_two_times_is_refused(counts, sheet, refusal):
    assert "L0 is listed again" in refusal(counts, samples=pd.concat([sheet, sheet[:1].assign(time=5)]))


@pytest.mark.parametrize("start", ["cool", "baseline", "", "cool;heat", "twice"])
def test_two_conditions_share_their_time_0(start, counts, sheet):
    sheet = sheet.drop([6, 7])
    if start == "twice":
        sheet = pd.concat([sheet, sheet[:2].assign(condition="heat")])
    else:
        sheet.loc[:1, "condition"] = start
    data = read(counts, samples=sheet)
    assert times_of(data) == dict.fromkeys(["cool", "heat"], [0, 0, 30, 30, 90, 90])  # noqa: RUF024
    np.testing.assert_array_equal(data.values[:2], data.values[6:8])


def test_unrelated_series_keep_their_own_starts(counts, sheet):
    late = sheet.assign(time=sheet["time"] + 10 * (sheet["condition"] == "heat"))
    assert times_of(read(counts, samples=late))["heat"][0] == 10


def test_treatments_are_not_replicates(counts, sheet):
    data = read(counts, samples=sheet.rename(columns={"condition": "Treatment"}))
    assert list(times_of(data)) == ["cool", "heat"]


def test_inferelator_chains(counts, write, refusal):
    chains = "isTs,is1stLast,prevCol,del.t,condName\nTRUE,f,NA,NA,L0\nTRUE,m,L0,10,L1\nTRUE,l,L1,20,L2\n"
    data = read(counts, samples=write(chains + "TRUE,l,L0,5,L3\nFALSE,e,NA,NA,L4\n"))
    assert {name: times for name, times in times_of(data).items() if name} == {
        "L2": [0, 10, 30],
        "L3": [0, 5],
    }
    assert data.design["time"].isna().sum() == 1
    assert "circle" in refusal(counts, samples=write(chains.replace("NA,NA", "L2,5")))


def test_light_is_a_number_and_is_not_normalised(counts, sheet, course):
    light = [0, 0, 1, 1, 1, 0] * 2
    assert not read(course.assign(light=light), inputs="light").levels
    data = read(counts, samples=sheet.assign(light=["on" if on else "off" for on in light]), inputs="light")
    assert list(data.index[data.is_input]) == ["light"]
    assert set(data.values[:, data.is_input].ravel()) == {0, 1}


def test_series_under_another_name_are_not_merged_or_taken_for_a_gene(course, refusal):
    unknown = course.rename(columns={"series": "line"})
    assert "--series-column 'line'" in refusal(unknown)
    assert read(unknown, series_column="line").fingerprint() == read(course).fingerprint()
    numbered = read(course.drop(columns="series").assign(experiment=[1] * 6 + [2] * 6))
    assert (list(times_of(numbered)), numbered.genes) == (["1", "2"], read(course).genes)


def test_a_treatment_that_is_sampled_earlier_than_its_control_shares_time_0(counts, sheet):
    sheet = sheet.drop([6, 7]).assign(time=[0, 0, 30, 30, 90, 90, 10, 10, 30, 30])
    assert times_of(read(counts, samples=sheet))["heat"] == [0, 0, 10, 10, 30, 30]


def test_a_condition_beside_a_series_is_not_ignored(counts, sheet):
    data = read(counts, samples=sheet.assign(series=[1, 2] * 6))
    assert list(times_of(data)) == ["1 cool", "1 heat", "2 cool", "2 heat"]


def test_a_day_beside_a_time_is_not_ignored(counts, sheet, refusal):
    assert "column day" in refusal(counts, samples=sheet.assign(day=[1, 2] * 6))
    plain = read(counts, samples=sheet).fingerprint()
    assert read(counts, samples=sheet.assign(day=[1, 2] * 6), time_column="time").fingerprint() == plain
    assert read(counts, samples=sheet.assign(day=sheet["time"] // 60)).fingerprint() == plain


def test_series_in_merged_cells_are_not_pooled(course, refusal):
    merged = course.assign(series=course["series"].mask(course["series"].duplicated()))
    assert "every row" in refusal(merged)


@pytest.mark.parametrize("title", ["KO", "knocked out"])
def test_knockouts_under_another_name(title, course):
    assert read(course.rename(columns={"knockout": title})).fingerprint() == read(course).fingerprint()


def test_a_short_name_needs_genes_below_it(course):
    assert not read(course.drop(columns="knockout").assign(KO=["no"] * 6 + ["yes"] * 6)).perturbed.any()


def test_a_design_in_the_levels_of_the_columns_is_not_lost(course, refusal):
    table = course.drop(columns="knockout").set_index(["sample", "series", "time"])
    assert "transpose" in refusal(table.T)
    assert read(table).has_times
