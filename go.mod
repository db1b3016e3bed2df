module github.com/anchored/anchored

go 1.26.8
