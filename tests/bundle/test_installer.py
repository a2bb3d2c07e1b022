from windows.make_installer import removals


def test_the_uninstaller_names_each_file_and_empties_a_folder_before_removing_it(tmp_path):
    (tmp_path / "_internal" / "Qt").mkdir(parents=True)
    for name in ("bayesgui.exe", "_internal/Qt/a b.dll", "_internal/$TEMP.txt"):
        (tmp_path / name).touch()
    assert removals(tmp_path).splitlines() == [
        r'Delete "$INSTDIR\bayesgui.exe"',
        r'Delete "$INSTDIR\_internal\Qt\a b.dll"',
        r'RMDir "$INSTDIR\_internal\Qt"',
        r'Delete "$INSTDIR\_internal\$$TEMP.txt"',
        r'RMDir "$INSTDIR\_internal"',
    ]
