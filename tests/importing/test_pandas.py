import pandas as pd


def test_a_pandas_frame_with_text_dates_and_gaps(community):
    times = pd.to_datetime(["2020-01-01", None, "2021-01-01"])
    frame = pd.DataFrame({"source": ["Al", "Bo", "Cy"], "target": ["Bo", "Cy", None], "time": times})
    [file] = community.import_files(frame).files
    assert (file.records, file.problems[0].cause) == (2, "`target` is empty")
    assert community._view().snapshot.contacts["time"].to_list() == [1_577_836_800, None]
