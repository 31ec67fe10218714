// Package version holds Graphfold's version.
package version

// Number is the version that the commands and the plugin report.
const Number = "0.1.0"
