# cmake -Dpage=F [-Dscript=F -Dstyle=F] -P Embed.cmake: writes files.cpp, which holds those files.
set(source "#include \"app/studio/files.hpp\"\n\nusing namespace std::literals;\n")
foreach(name page script style)
  set(text "")
  if(${name})
    file(READ ${${name}} text)
  endif()
  string(APPEND source
    "const std::string_view fieldcast::studio::${name} = R\"studio_file(${text})studio_file\"sv;\n")
endforeach()
file(WRITE files.cpp "${source}")
