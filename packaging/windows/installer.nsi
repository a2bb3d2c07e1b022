; The installer, for one user and without administrator rights. Compile it through make_installer.py, which defines
; VERSION, BUNDLE, ICON, REMOVALS and OUTPUT.

; Wine without its 32-bit half runs only a 64-bit installer, and NSIS for Windows makes only 32-bit ones.
!if /FileExists "${NSISDIR}/Stubs/lzma_solid-amd64-unicode"
    Target amd64-unicode
!else
    Target x86-unicode
!endif
SetCompressor /SOLID lzma
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off

!include FileFunc.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!define WINDOW "$INSTDIR\bayesgui-window.exe"
!define UNINSTALLER "uninstall.exe"
!define SHORTCUT "$SMPROGRAMS\BayesGUI.lnk"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\BayesGUI"
!define EXTENSION "Software\Classes\.bayes"
!define STUDY_TYPE "BayesGUI.Study"
!define STUDY_KEY "Software\Classes\${STUDY_TYPE}"

Name BayesGUI
OutFile "${OUTPUT}"
; Not $LOCALAPPDATA\BayesGUI, where the program keeps preferences and recovery files.
InstallDir "$LOCALAPPDATA\Programs\BayesGUI"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation
BrandingText "BayesGUI ${VERSION}"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "${WINDOW}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "BayesGUI will be removed. Your studies, preferences and recovery files stay."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse reason
    MessageBox MB_OK|MB_ICONSTOP "${reason}" /SD IDOK
    SetErrorLevel 2
    Abort "${reason}"
!macroend

; Windows lets nobody write to a program that is running.
!macro WaitUntilClosed program
    ${DoWhile} ${FileExists} "${program}"
        ClearErrors
        FileOpen $R0 "${program}" a
        ${IfNot} ${Errors}
            FileClose $R0
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "BayesGUI is running. Close it first." /SD IDCANCEL IDCANCEL`
            SetErrorLevel 2
            Abort "Nothing was changed."
        ${EndIf}
    ${Loop}
!macroend

!macro WaitForBothPrograms folder
    !insertmacro WaitUntilClosed "${folder}\bayesgui-window.exe"
    !insertmacro WaitUntilClosed "${folder}\bayesgui.exe"
!macroend

Function .onInit
    ${IfNot} ${RunningX64}
    ${OrIfNot} ${AtLeastWin10}
        !insertmacro Refuse "BayesGUI needs 64-bit Windows 10 or 11."
    ${EndIf}
FunctionEnd

Function CheckFolder
    ClearErrors
    CreateDirectory "$INSTDIR"
    GetTempFileName $0 "$INSTDIR"
    ${If} ${Errors}
        !insertmacro Refuse "$INSTDIR cannot be written. Start again, and choose a folder of your own."
    ${EndIf}
    Delete $0
FunctionEnd

; Libraries left over from another version could be loaded in place of the new ones.
Function RemoveEarlierVersion
    ReadRegStr $0 HKCU "${ENTRY}" InstallLocation
    ${If} $0 != ""
    ${AndIf} ${FileExists} "$0\${UNINSTALLER}"
        !insertmacro WaitForBothPrograms $0
        DetailPrint "Removing the earlier version"
        ; With _?= it runs in place, so that we can wait for it, and then it cannot delete itself.
        ExecWait '"$0\${UNINSTALLER}" /S _?=$0'
        Delete "$0\${UNINSTALLER}"
        RMDir $0
    ${EndIf}
FunctionEnd

Section
    Call CheckFolder
    Call RemoveEarlierVersion
    SetOutPath "$INSTDIR"
    File /r "${BUNDLE}\*"
    WriteUninstaller "$INSTDIR\${UNINSTALLER}"

    ; The shortcut, and the program if the last page starts it, begin in this folder. Studies belong there.
    SetOutPath "$DOCUMENTS"
    CreateShortcut "${SHORTCUT}" "${WINDOW}"

    WriteRegStr HKCU "${EXTENSION}" "" "${STUDY_TYPE}"
    WriteRegStr HKCU "${STUDY_KEY}" "" "BayesGUI study"
    WriteRegStr HKCU "${STUDY_KEY}\DefaultIcon" "" '"${WINDOW}",0'
    WriteRegStr HKCU "${STUDY_KEY}\shell\open\command" "" '"${WINDOW}" "%1"'
    ${RefreshShellIcons}

    WriteRegStr HKCU "${ENTRY}" DisplayName BayesGUI
    WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${ENTRY}" DisplayIcon "${WINDOW}"
    WriteRegStr HKCU "${ENTRY}" InstallLocation "$INSTDIR"
    WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
    WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
    WriteRegDWORD HKCU "${ENTRY}" NoModify 1
    WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${ENTRY}" EstimatedSize $0
SectionEnd

Section Uninstall
    !insertmacro WaitForBothPrograms $INSTDIR
    ; File by file, and a folder only once it is empty: a study may have been saved in any of them.
    !include /CHARSET=UTF8 "${REMOVALS}"
    Delete "$INSTDIR\${UNINSTALLER}"
    RMDir "$INSTDIR"
    Delete "${SHORTCUT}"

    ReadRegStr $0 HKCU "${EXTENSION}" ""
    ${If} $0 == "${STUDY_TYPE}"  ; another program may have claimed it since
        DeleteRegValue HKCU "${EXTENSION}" ""
        DeleteRegKey /ifempty HKCU "${EXTENSION}"
    ${EndIf}
    DeleteRegKey HKCU "${STUDY_KEY}"
    ${un.RefreshShellIcons}
    DeleteRegKey HKCU "${ENTRY}"
SectionEnd
