#!/bin/sh
# Runs CalculiX on beam.inp, which fieldcast has filled in, and picks two numbers from its tables.
set -e
ccx beam
awk '/E I G E N V A L U E   O U T P U T/ { table = "modes" }
     /displacements/                     { table = "tip" }
     table == "modes" && $1 == 1         { f1 = $4; table = "" }
     table == "tip" && $1 == 9           { sag = -$4 }
     END { if (f1 == "" || sag == "") exit 1
           printf "{\"f1\": %.7g, \"sag\": %.7g}\n", f1, sag }' beam.dat >outputs.json
